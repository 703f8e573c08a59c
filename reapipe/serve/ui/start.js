// Runs in each recorded page before the page's own scripts. It is for fidelity: the policy headers do the confining.
function start({ storage, token, told, clock, prefixes, blockedPath }) {
  document.currentScript.remove();
  const shift = clock ? Math.round(clock * 1000) - Date.now() : 0;

  // It is noted in a cookie, which outlasts a page that clears its storage.
  function isFirstTime(what) {
    const mark = `__reapipe${encodeURIComponent(what)}=1`;
    const isFirst = !document.cookie.split("; ").includes(mark);
    document.cookie = `${mark}; path=/`;
    return isFirst;
  }

  function signIn() {
    if (isFirstTime("")) {
      for (const [name, value] of Object.entries(storage.cookies ?? {})) {
        document.cookie = `${name}=${value}; path=/${/^__(host|secure)-/i.test(name) ? "; secure" : ""}`;
      }
      for (const [name, value] of Object.entries(storage.local ?? {})) localStorage.setItem(name, value);
    }
    for (const [name, value] of Object.entries(storage.session ?? {})) {
      if (sessionStorage.getItem(name) === null) sessionStorage.setItem(name, value);
    }
  }

  // A HAR shows what a sign-in gave, but not where the page kept it. So it is stored under each fitting name that the
  // page tries, once, which leaves the page free to sign out.
  function offerToken() {
    const { getItem } = Storage.prototype;
    const { parse } = JSON;
    Storage.prototype.getItem = function (name) {
      const word = String(name).split(/[:./]/).pop().toLowerCase().replace(/[^a-z]/g, "");
      const offer = /(token|jwt)$/.test(word) ? token : Object.hasOwn(told, word) && told[word];
      if (offer && getItem.call(this, name) === null && isFirstTime(`${this === localStorage}:${name}`)) {
        this.setItem(name, offer);
      }
      return getItem.call(this, name);
    };
    JSON.parse = (text, reviver) => (text === token ? token : parse(text, reviver));
  }

  // The page lives at the state's time, so no token has expired, and a new row is from "just now".
  function setClock() {
    const RealDate = Date;
    const now = () => RealDate.now() + shift;
    window.Date = new Proxy(RealDate, {
      apply: () => new RealDate(now()).toString(),
      construct: (target, values, kind) => Reflect.construct(target, values.length ? values : [now()], kind),
      get: (target, name) => (name === "now" ? now : target[name]),
    });
    RealDate.prototype.constructor = Date;
  }

  // A cookie's expiry is by the real clock, and its domain, which the script has from the recording, is this host.
  function moveCookies() {
    const cookie = Object.getOwnPropertyDescriptor(Document.prototype, "cookie");
    const real = (_, lead, date) => lead + new Date(Math.max(Date.parse(date) - shift, 0)).toUTCString();
    Object.defineProperty(Document.prototype, "cookie", {
      ...cookie,
      set(line) {
        cookie.set.call(this, String(line).replace(/(;\s*expires=)([^;]+)/i, real).replace(/;\s*domain=[^;]*/gi, ""));
      },
    });
  }

  // For the addresses that a script puts together, such as "wss://" + location.host, which no rewriting can find.
  function moved(address) {
    const url = URL.canParse(address) && new URL(address);
    if (!url || !/^(http|ws)s?:$/.test(url.protocol)) return address;
    const atItsPort = (origin) => url.hostname === location.hostname && new URL(origin).port === url.port;
    const origin = url.origin.replace(/^ws/, "http");
    const prefix = url.host === location.host ? "" : prefixes[origin] ?? prefixes[Object.keys(prefixes).find(atItsPort)];
    if (prefix === undefined) return address;
    const here = url.protocol.startsWith("ws") ? location.origin.replace(/^http/, "ws") : location.origin;
    return here + prefix + url.pathname + url.search;
  }

  function moveCalls() {
    const movedAt = (index, values) => values.map((value, at) => (at === index ? moved(value) : value));
    const calling = (index) => ({ apply: (target, self, values) => target.apply(self, movedAt(index, values)) });
    const making = { construct: (target, values, kind) => Reflect.construct(target, movedAt(0, values), kind) };
    for (const name of ["WebSocket", "EventSource", "Request"]) window[name] = new Proxy(window[name], making);
    window.fetch = new Proxy(fetch, calling(0));
    XMLHttpRequest.prototype.open = new Proxy(XMLHttpRequest.prototype.open, calling(1));
    for (const { prototype } of [HTMLScriptElement, HTMLLinkElement]) {
      Object.defineProperty(prototype, "integrity", { get: () => "", set() {} });
    }
  }

  // A link to another site does nothing, where the browser would show an error or, if it is older, follow it.
  function stayHere() {
    function isBlocked(address) {
      const url = URL.canParse(address, document.baseURI) && new URL(address, document.baseURI);
      const leaves = url && /^https?:$/.test(url.protocol) && url.origin !== location.origin;
      if (leaves) navigator.sendBeacon(blockedPath, JSON.stringify({ "csp-report": { "blocked-uri": url.href } }));
      return leaves;
    }
    function onClick(event) {
      const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
      if (link && !event.defaultPrevented && isBlocked(link.href)) event.preventDefault();
    }
    addEventListener("click", onClick);
    addEventListener("auxclick", onClick);
    window.navigation?.addEventListener("navigate", (event) => isBlocked(event.destination.url) && event.preventDefault());
    window.open = new Proxy(open, { apply: (target, _, values) => (isBlocked(values[0] ?? "") ? null : target(...values)) });
  }

  if (window.origin !== "null") {
    // A sandboxed frame has no storage.
    signIn();
    if (token) offerToken();
  }
  if (clock) setClock();
  moveCookies();
  moveCalls();
  stayHere();
}

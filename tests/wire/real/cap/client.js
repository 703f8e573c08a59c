// Runs a script with @odata/client, and prints each step's result. Usage: client.js URL VERSION capture|probe
const { EdmV2, EdmV4, OData } = require("@odata/client");

const [url, version, script] = process.argv.slice(2);
const options = { serviceEndpoint: `${url}/odata/v${version}/nursery/`, processCsrfToken: false };
const client = version === "4" ? OData.New4(options) : OData.New(options);
const [growers, plants, beds] = ["Growers", "Plants", "Beds"].map((name) => client.getEntitySet(name));
const guid = (id) => (version === "4" ? EdmV4 : EdmV2).Guid.from(id);
const seeded = (n) => guid(`${n}a3f90c1-5b7e-4d2${n}-9c44-7e1b0d6f28a${n}`);
const ask = () => client.newParam();
const byPlantName = (one, other) => one.name.localeCompare(other.name);
const results = {};

async function step(name, promise) {
  return (results[name] = (await promise.catch((error) => ({ failed: error.message }))) ?? null);
}

/** Each answer to a multipart $batch. It is written here, since the client cannot read CAP's answer to its own. */
async function batch(...requests) {
  const parts = requests.map(([line, body]) => {
    const http = `Content-Type: application/http\r\nContent-Transfer-Encoding: binary\r\n\r\n${line} HTTP/1.1\r\n`;
    if (!body) return `${http}Accept: application/json\r\n\r\n`;
    const message = `${http}Accept: application/json\r\nContent-Type: application/json\r\n\r\n${JSON.stringify(body)}`;
    return `Content-Type: multipart/mixed; boundary=set\r\n\r\n--set\r\n${message}\r\n--set--`;
  });
  const answer = await fetch(`${options.serviceEndpoint}$batch`, {
    method: "POST",
    headers: { "Content-Type": "multipart/mixed; boundary=all", Accept: "multipart/mixed" },
    body: `${parts.map((part) => `--all\r\n${part}\r\n`).join("")}--all--\r\n`,
  });
  const lines = (await answer.text()).split("\r\n").filter((line) => /^(HTTP|\{)/.test(line));
  return [answer.status, ...lines.map((line) => (line[0] === "{" ? JSON.parse(line) : line))];
}

/** Each answer to a $batch in JSON, which only version 4 has. */
async function jsonBatch(...requests) {
  const answers = await client.execBatchRequestsJson(requests.map((request) => client.newBatchRequest(request)));
  return Promise.all(answers.map(async (answer) => [answer.status, await answer.json()]));
}

async function capture() {
  for (const set of [growers, plants, beds]) await set.query();
  await plants.query(ask().filter("kind eq 'herb'"));
  await plants.query(ask().filter("stock gt 20").orderby("stock", "desc"));
  await plants.query(ask().orderby("name", "asc").top(3).skip(2));
  await plants.query(ask().select(["name", "stock"]));
  await plants.query(ask().expand("grower"));
  await plants.count({ kind: "tree" });
  await plants.retrieve(seeded(1));
  await plants.retrieve(seeded(2), ask().expand("grower"));
  await growers.retrieve(11, ask().expand("plants"));
  await growers.retrieve(12);
  await growers.retrieve(99).catch(() => {});
  await beds.retrieve({ house: "east", place: 2 });
  await beds.retrieve({ house: "west", place: 1 });
  const mint = await plants.create({ name: "Mint", kind: "herb", stock: 9, grower_ID: 13 });
  await plants.retrieve(guid(mint.ID));
  await plants.create({ name: "Birch", kind: "tree", stock: 4, grower_ID: 12 });
  await plants.update(seeded(3), { stock: 26 });
  await plants.update(guid(mint.ID), { name: "Spearmint", grower_ID: 14 });
  await plants.query();
  await plants.delete(seeded(5));
  await plants.retrieve(seeded(5)).catch(() => {});
  await growers.create({ ID: 21, name: "Brandt", town: "Ely" });
  await growers.create({ ID: 35, name: "Moreau", town: "Leeds" });
  await growers.update(12, { town: "York" });
  await beds.update({ house: "east", place: 1 }, { width: 125 });
  await beds.update({ house: "west", place: 2 }, { soil: "peat" });
  await batch(
    ["POST Beds", { house: "north", place: 7, soil: "chalk", width: 70 }],
    ["POST Beds", { house: "south", place: 4, soil: "silt", width: 45 }],
    ["GET Growers(14)"],
  );
  await growers.query(ask().expand("plants"));
  for (const set of [growers, plants, beds]) await set.query();
}

async function probe() {
  const byName = () => ask().orderby("name", "asc");
  await step("filter", plants.query(ask().filter("kind eq 'flower'")));
  await step("two filters", plants.query(byName().filter("stock lt 30 and kind eq 'herb'")));
  await step("page", plants.query(ask().orderby("stock", "asc").top(2).skip(1)));
  await step("select", plants.query(ask().select(["kind"]).top(3)));
  await step("select of one", growers.retrieve(13, ask().select(["town"])));
  await step("expand one", plants.retrieve(seeded(6), ask().expand("grower")));
  await step("expand many", growers.retrieve(12, ask().expand("plants")));
  await step("count", plants.count({ kind: "herb" }));
  await step("count of another set", growers.count());
  await step("compound key", beds.retrieve({ house: "west", place: 2 }));
  await step("missing row", growers.retrieve(77));
  await step("create with a key", growers.create({ ID: 40, name: "O'Neill", town: "Cork" }));
  const fern = await step("create", plants.create({ name: "Fern", kind: "flower", stock: 3, grower_ID: 40 }));
  await step("read the new row", plants.retrieve(guid(fern.ID), ask().expand("grower")));
  await step("update", plants.update(seeded(7), { stock: 2, grower_ID: 13 }));
  await step("read the update", plants.retrieve(seeded(7), ask().expand("grower")));
  await step("expand the new row", growers.retrieve(40, ask().expand("plants")));
  await step("update by a compound key", beds.update({ house: "east", place: 2 }, { soil: "grit" }));
  await step("batch", batch(
    ["POST Beds", { house: "west", place: 3, soil: "peat", width: 10 }],
    ["GET Plants?$filter=kind%20eq%20'tree'&$orderby=name"],
    ["GET Growers(77)"],
  ));
  if (version === "4") await step("batch in JSON", jsonBatch({ collection: "Growers", id: 13 }, { collection: "Beds" }));
  await step("beds", beds.query());
  await step("delete", plants.delete(seeded(1)));
  await step("read the deleted row", plants.retrieve(seeded(1)));
  await step("count again", plants.count({ kind: "herb" }));
  await step("growers with plants", growers.query(ask().expand("plants")));
  await step("all by name", plants.query(byName()));
  // No request says in which order a grower's plants are to come.
  const sorted = (name, value) => {
    if (name === "plants" && !value.__deferred) (value.results ?? value).sort(byPlantName);
    return value;
  };
  console.log(JSON.stringify(results, sorted).replaceAll(fern.ID, "the new id"));
}

({ capture, probe })[script]();

"""PowerDNS: zones, their records and metadata, TSIG keys and autoprimaries."""

from tests.applications.powerdns import NAMESERVERS, SERVER, PowerDNS, rrset

APPLICATION = PowerDNS
ZONES, KEYS, PRIMARIES = (f"{SERVER}/{kind}" for kind in ("zones", "tsigkeys", "autoprimaries"))


def zone(fruit):
    return f"{ZONES}/{fruit}.example."


def read(api, *paths, **options):
    for path in paths:
        api.get(path, **options)


def search(api, text, kind="all", most=100):
    return api.get(f"{SERVER}/search-data?q={text}&max={most}&object_type={kind}")


def add_zone(api, fruit, kind="Native", account="", **options):
    body = {"name": f"{fruit}.example.", "kind": kind, "account": account, "nameservers": NAMESERVERS}
    api.post(ZONES, body, **options)


def add_secondary(api, fruit, *masters):
    api.post(ZONES, {"name": f"{fruit}.example.", "kind": "Slave", "masters": masters})


def set_records(api, fruit, *row, **options):
    api.patch(zone(fruit), {"rrsets": [rrset(f"{fruit}.example.", *row) | {"changetype": "REPLACE"}]}, **options)


def drop_records(api, fruit, label, kind):
    name = f"{label}.{fruit}.example.".lstrip(".")
    api.patch(zone(fruit), {"rrsets": [{"name": name, "type": kind, "changetype": "DELETE"}]})


def get_records(api, fruit, label, kind):
    api.get(f"{zone(fruit)}?rrset_name={label}.{fruit}.example.&rrset_type={kind}")


def add_metadata(api, fruit, kind, *values, **options):
    api.post(f"{zone(fruit)}/metadata", {"kind": kind, "metadata": values}, **options)


def set_metadata(api, fruit, kind, *values, **options):
    api.put(f"{zone(fruit)}/metadata/{kind}", {"kind": kind, "metadata": values}, **options)


def add_key(api, name, algorithm, **options):
    api.post(KEYS, {"name": name, "algorithm": algorithm}, **options)


def add_primary(api, ip, nameserver, account):
    api.post(PRIMARIES, {"ip": ip, "nameserver": nameserver, "account": account})


def capture(api):
    read(api, "/api/v1/servers", SERVER, ZONES, KEYS, PRIMARIES)
    for fruit in ("apple", "pear", "plum", "cherry", "fig"):
        read(api, zone(fruit), f"{zone(fruit)}/metadata")
    read(api, f"{ZONES}/2.0.192.in-addr.arpa.", f"{ZONES}?zone=pear.example.", f"{ZONES}?zone=lemon.example.")
    read(api, f"{zone('apple')}/metadata/X-TEAM", f"{zone('plum')}/metadata/ALLOW-AXFR-FROM")
    read(api, f"{KEYS}/transfer-east.", f"{KEYS}/dhcp.", f"{zone('apple')}/export", f"{zone('plum')}/export")
    get_records(api, "apple", "shop", "A")
    get_records(api, "pear", "blog", "AAAA")
    read(api, zone("lemon"), f"{KEYS}/backup.")
    search(api, "www*")
    search(api, "*mail*", "record")
    search(api, "192.0.2.1*", "record", 3)
    search(api, "p*", "zone")
    search(api, "banana*")
    for part in (_capture_zones, _capture_records, _capture_metadata, _capture_keys, _capture_primaries):
        part(api)
    for fruit in ("kiwi", "mango", "peach"):
        api.delete(zone(fruit))
        api.get(ZONES)
    api.get(zone("mango"), status=404)
    search(api, "www*")
    read(api, zone("quince"), zone("apple"), zone("pear"))
    read(api, f"{ZONES}?zone=quince.example.", f"{ZONES}?zone=kiwi.example.")
    read(api, f"{zone('quince')}/metadata", KEYS, PRIMARIES)


def _capture_zones(api):
    add_zone(api, "quince", account="orchard")
    read(api, zone("quince"), ZONES)
    add_zone(api, "kiwi", "Master", "market")
    read(api, zone("kiwi"), f"{zone('kiwi')}/metadata", ZONES)
    add_secondary(api, "peach", "203.0.113.53")
    read(api, zone("peach"), ZONES)
    add_zone(api, "apple", status=409)
    api.post(ZONES, {"name": "melon.example", "kind": "Native", "account": "", "nameservers": NAMESERVERS}, status=422)
    api.get(zone("melon"), status=404)
    api.put(zone("pear"), {"account": "market"})
    api.get(zone("pear"))
    api.put(zone("quince"), {"kind": "Master", "account": "nursery"})
    api.get(zone("quince"))
    api.put(zone("fig"), {"masters": ["192.0.2.53", "192.0.2.54"]})
    read(api, zone("fig"), ZONES)


def _capture_records(api):
    for fruit, *row in (
        ("quince", "", "A", 3600, "192.0.2.60"),
        ("quince", "www", "CNAME", 3600, "quince.example."),
        ("quince", "", "MX", 3600, "10 mail.apple.example."),
        ("kiwi", "www", "A", 300, "198.51.100.70", "198.51.100.71"),
        ("apple", "", "TXT", 1800, '"v=spf1 mx ~all"'),
        ("apple", "shop", "A", 120, "192.0.2.14"),
        ("pear", "blog", "A", 3600, "192.0.2.21", "192.0.2.22"),
        ("cherry", "test", "A", 300, "198.51.100.42"),
        ("cherry", "www", "AAAA", 3600, "2001:db8::40"),
        ("lemon", "www", "CNAME", 7200, "lemon.example."),
    ):
        set_records(api, fruit, *row)
        api.get(zone(fruit))
    get_records(api, "apple", "shop", "A")
    set_records(api, "quince", "ftp", "A", 3600, "192.0.2.300", status=422)
    set_records(api, "quince", "www", "A", 3600, "192.0.2.60", status=422)
    set_records(api, "quince", "ftp", "A", 3600, "192.0.2.61")
    read(api, zone("quince"), f"{zone('quince')}/export")
    search(api, "*quince*", "record")
    for fruit, label, kind in (("quince", "ftp", "A"), ("pear", "blog", "AAAA"), ("apple", "www", "CNAME")):
        drop_records(api, fruit, label, kind)
        api.get(zone(fruit))
    get_records(api, "pear", "blog", "AAAA")
    get_records(api, "cherry", "test", "A")
    search(api, "*cherry*", "record", 5)
    api.get(ZONES)


def _capture_metadata(api):
    add_metadata(api, "quince", "X-TEAM", "nursery")
    api.get(f"{zone('quince')}/metadata")
    add_metadata(api, "kiwi", "ALLOW-AXFR-FROM", "192.0.2.0/25", "203.0.113.9")
    read(api, f"{zone('kiwi')}/metadata/ALLOW-AXFR-FROM", f"{zone('kiwi')}/metadata")
    add_metadata(api, "pear", "RENEWAL", "June", status=422)
    add_metadata(api, "pear", "X-RENEWAL", "June")
    api.get(f"{zone('pear')}/metadata")
    set_metadata(api, "apple", "X-TEAM", "web", "sales")
    api.get(f"{zone('apple')}/metadata/X-TEAM")
    set_metadata(api, "plum", "ALLOW-AXFR-FROM", "198.51.100.0/26")
    api.get(f"{zone('plum')}/metadata")
    for fruit, kind in (("pear", "X-TEAM"), ("kiwi", "ALLOW-AXFR-FROM")):
        api.delete(f"{zone(fruit)}/metadata/{kind}")
        api.get(f"{zone(fruit)}/metadata")


def _capture_keys(api):
    for name, algorithm in (("transfer-north", "hmac-sha256"), ("laptop", "hmac-sha512")):
        add_key(api, name, algorithm)
        read(api, f"{KEYS}/{name}.", KEYS)
    add_key(api, "dhcp", "hmac-sha256", status=409)
    for name, algorithm in (("dhcp", "hmac-sha256"), ("laptop", "hmac-sha384")):
        api.put(f"{KEYS}/{name}.", {"algorithm": algorithm})
        read(api, f"{KEYS}/{name}.", KEYS)
    api.put(zone("plum"), {"master_tsig_key_ids": ["transfer-north."]})
    api.get(zone("plum"))
    for name in ("laptop", "transfer-east"):
        api.delete(f"{KEYS}/{name}.")
        api.get(KEYS)
    api.get(f"{KEYS}/laptop.", status=404)


def _capture_primaries(api):
    for row in (("203.0.113.10", "ns1.nursery.example", "nursery"), ("203.0.113.11", "ns2.nursery.example", "nursery")):
        add_primary(api, *row)
        api.get(PRIMARIES)
    for path in ("203.0.113.11/ns2.nursery.example", "192.0.2.54/ns2.orchard.example"):
        api.delete(f"{PRIMARIES}/{path}")
        api.get(PRIMARIES)


def reads(api):
    read(api, PRIMARIES, ZONES, KEYS, zone("cherry"), zone("olive"), zone("mango"), f"{zone('lemon')}/export")
    read(api, f"{ZONES}?zone=cherry.example.", f"{ZONES}?zone=fig.example.", f"{zone('pear')}/export")
    read(api, f"{zone('lemon')}/metadata", f"{zone('cherry')}/metadata", f"{zone('pear')}/metadata")
    read(api, f"{zone('plum')}/metadata/X-TEAM", f"{zone('apple')}/metadata/ALLOW-AXFR-FROM")
    read(api, f"{KEYS}/backup.", f"{KEYS}/certificates.")
    get_records(api, "apple", "mail", "A")
    get_records(api, "pear", "www", "CNAME")
    get_records(api, "plum", "www", "A")
    get_records(api, "lemon", "files", "A")
    search(api, "shop*")
    search(api, "*blog*", "record")
    search(api, "198.51.100.*", "record", 2)
    search(api, "l*", "zone")


def writes(api):
    add_zone(api, "walnut", "Master", "grove")
    read(api, zone("walnut"), ZONES)
    api.put(zone("plum"), {"kind": "Native", "account": "archive"})
    api.get(zone("plum"))
    set_records(api, "pear", "shop", "A", 900, "192.0.2.25")
    api.get(zone("pear"))
    set_records(api, "plum", "www", "A", 60, "192.0.2.32", "192.0.2.33")
    get_records(api, "plum", "www", "A")
    drop_records(api, "apple", "mail", "A")
    api.get(zone("apple"))
    add_metadata(api, "apple", "X-RENEWAL", "October")
    set_metadata(api, "plum", "X-TEAM", "support")
    api.delete(f"{zone('apple')}/metadata/ALLOW-AXFR-FROM")
    read(api, f"{zone('apple')}/metadata", f"{zone('plum')}/metadata/X-TEAM")
    add_key(api, "router", "hmac-sha1")
    api.put(f"{KEYS}/backup.", {"algorithm": "hmac-sha512"})
    api.delete(f"{KEYS}/certificates.")
    read(api, f"{KEYS}/router.", KEYS)
    add_primary(api, "192.0.2.99", "ns.grove.example", "grove")
    api.delete(f"{PRIMARIES}/198.51.100.53/ns1.market.example")
    api.get(PRIMARIES)
    api.delete(zone("olive"))
    api.get(ZONES)


def errors(api):
    read(api, zone("guava"), f"{zone('guava')}/metadata", f"{zone('papaya')}/export", f"{KEYS}/printer.", status=404)
    api.put(zone("guava"), {"account": "market"}, status=404)
    api.delete(zone("papaya"), status=404)
    set_records(api, "guava", "www", "A", 300, "192.0.2.80", status=404)
    api.delete(f"{KEYS}/printer.", status=404)
    api.get(f"{ZONES}?zone=guava.example.")
    add_zone(api, "cherry", "Master", status=409)
    add_zone(api, "olive", account="grove", status=409)
    api.post(ZONES, {"name": "lime.example", "kind": "Master", "account": "", "nameservers": NAMESERVERS}, status=422)
    api.get(ZONES)
    set_records(api, "pear", "ftp", "A", 600, "192.0.2", status=422)
    set_records(api, "pear", "www", "A", 600, "192.0.2.20", status=422)
    api.get(zone("pear"))
    add_metadata(api, "plum", "OWNER", "accounts", status=422)
    api.get(f"{zone('plum')}/metadata")
    add_key(api, "backup", "hmac-sha1", status=409)
    add_key(api, "scanner", "rot13", status=400)
    api.delete(f"{KEYS}/transfer-west.")
    api.put(f"{KEYS}/transfer-west.", {"algorithm": "hmac-md5"}, status=404)
    api.delete(zone("lemon"))
    api.get(zone("lemon"), status=404)
    api.delete(zone("lemon"), status=404)


def tasks(api):
    # Host a new domain.
    add_zone(api, "almond", account="grove")
    set_records(api, "almond", "", "A", 1800, "203.0.113.80")
    set_records(api, "almond", "www", "CNAME", 1800, "almond.example.")
    add_metadata(api, "almond", "X-TEAM", "web")
    read(api, zone("almond"), f"{zone('almond')}/metadata", f"{ZONES}?zone=almond.example.")

    # Move a mail server to another address.
    (found,) = search(api, "192.0.2.31", "record")
    set_records(api, "plum", "mail", "A", found["ttl"], "203.0.113.25")
    get_records(api, "plum", "mail", "A")
    search(api, "203.0.113.*", "record")

    # Let a partner transfer a zone.
    add_key(api, "partner", "hmac-sha256")
    api.put(zone("apple"), {"kind": "Master", "master_tsig_key_ids": ["partner."]})
    set_metadata(api, "apple", "ALLOW-AXFR-FROM", "192.0.2.0/24", "203.0.113.64/26")
    read(api, zone("apple"), f"{zone('apple')}/metadata/ALLOW-AXFR-FROM")

    # Close the market's account.
    for row in api.get(ZONES):
        if row["account"] == "market":
            api.delete(row["url"])
    for row in api.get(PRIMARIES):
        if row["account"] == "market":
            api.delete(f"{PRIMARIES}/{row['ip']}/{row['nameserver']}")
    read(api, ZONES, PRIMARIES)

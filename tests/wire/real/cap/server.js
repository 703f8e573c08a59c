// A CAP service with a few rows in memory, at /odata/v4/nursery and /odata/v2/nursery. Usage: server.js PORT
const cds = require("@sap/cds");
const express = require("express");
const version2 = require("@cap-js-community/odata-v2-adapter");

const port = Number(process.argv[2]);
const url = `http://127.0.0.1:${port}`;
const rows = (columns, ...values) => values.map((row) => Object.fromEntries(columns.map((name, n) => [name, row[n]])));
const uuid = (n) => `${n}a3f90c1-5b7e-4d2${n}-9c44-7e1b0d6f28a${n}`;

async function main() {
  const model = await cds.load(`${__dirname}/service.cds`);
  cds.model = cds.compile.for.nodejs(model);
  cds.env.requires.auth = { kind: "dummy" };
  cds.env.requires.db = { impl: "@cap-js/sqlite", kind: "sqlite", driver: "sql.js", credentials: { url: ":memory:" } };
  await cds.deploy(model).to(await cds.connect.to("db"));
  await INSERT.into("Nursery.Growers").entries(rows(
    ["ID", "name", "town"],
    [11, "Hollis", "Derby"], [12, "Okafor", "Leeds"], [13, "Varga", "Derby"], [14, "Lindqvist", "Truro"],
  ));
  await INSERT.into("Nursery.Plants").entries(rows(
    ["ID", "name", "kind", "stock", "grower_ID"],
    [uuid(1), "Sage", "herb", 40, 12], [uuid(2), "Rowan", "tree", 7, 11], [uuid(3), "Thyme", "herb", 25, 13],
    [uuid(4), "Aster", "flower", 61, 11], [uuid(5), "Hazel", "tree", 12, 14], [uuid(6), "Lupin", "flower", 33, 12],
    [uuid(7), "Dill", "herb", 18, 11],
  ));
  await INSERT.into("Nursery.Beds").entries(rows(
    ["house", "place", "soil", "width"],
    ["east", 1, "loam", 120], ["east", 2, "sand", 80], ["west", 1, "clay", 95], ["west", 2, "loam", 150],
  ));
  const app = express().use(version2({ target: url }));
  await cds.serve("all").from(model).in(app);
  app.get("/ready", (_, response) => response.end());
  // The adapter adds its routes on this event.
  const server = app.listen(port, "127.0.0.1", () => cds.emit("listening", { server, url }));
}

main();

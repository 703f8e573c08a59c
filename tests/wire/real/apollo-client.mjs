import apollo from "@apollo/client/core/core.cjs";
import batching from "@apollo/client/link/batch-http/batch-http.cjs";

const [script, url] = process.argv.slice(2);
const link = new batching.BatchHttpLink({ uri: `${url}/graphql` });
const client = new apollo.ApolloClient({ link, cache: new apollo.InMemoryCache() });

const run = (text, variables) => {
  const [document, options] = [apollo.gql(text), { variables, fetchPolicy: "no-cache", errorPolicy: "all" }];
  if (text.startsWith("mutation")) return client.mutate({ mutation: document, ...options });
  return client.query({ query: document, ...options });
};
// Calls that are made together travel in one batch.
const step = async (...calls) => {
  const results = await Promise.all(calls);
  console.log(JSON.stringify(results.map(({ data, errors }) => ({ data, errors }))));
};

const HARBOURS = "query Harbours { allHarbours { nodes { id name depth boatsByHarbourId { totalCount nodes { id name } } } } }";
const BOATS = `query Boats($first: Int, $after: Cursor, $where: BoatCondition, $order: [BoatsOrderBy!] = PRIMARY_KEY_ASC) {
  allBoats(first: $first, after: $after, condition: $where, orderBy: $order) {
    totalCount nodes { id name rig feet harbourId } pageInfo { hasNextPage endCursor } } }`;
const BOAT = "query Boat($id: Int!) { boatById(id: $id) { id name rig feet harbourByHarbourId { id name } } }";
const ADD = "mutation Add($boat: BoatInput!) { createBoat(input: { boat: $boat }) { boat { id name rig feet harbourId } } }";
const EDIT = `mutation Edit($id: Int!, $patch: BoatPatch!) {
  updateBoatById(input: { id: $id, boatPatch: $patch }) { boat { id name rig feet } } }`;
const DROP = "mutation Drop($id: Int!) { deleteBoatById(input: { id: $id }) { boat { id name } } }";
const after = (id) => btoa(JSON.stringify(["primary_key_asc", [id]]));

if (script === "record") {
  const look = () => step(run(HARBOURS), run(BOATS));
  await look();
  await step(run(BOATS, { first: 3 }), run(BOATS, { first: 3, after: after(3) }), run(BOATS, { first: 3, after: after(6) }));
  await step(run(BOATS, { where: { rig: "sloop" } }), run(BOATS, { where: { harbourId: 2 } }));
  await step(run(BOAT, { id: 2 }), run(BOAT, { id: 6 }), run(BOAT, { id: 60 }));
  for (const [name, rig, feet, harbourId] of [["Auk", "yawl", 26, 3], ["Eider", "ketch", 40, 1]]) {
    await step(run(ADD, { boat: { name, rig, feet, harbourId } }));
    await look();
  }
  for (const [id, patch] of [[1, { name: "Storm Petrel" }], [8, { rig: "sloop", feet: 27 }]]) {
    await step(run(EDIT, { id, patch }));
    await step(run(BOAT, { id }));
  }
  await step(run(EDIT, { id: 70, patch: { feet: 1 } }));
  for (const id of [4, 9]) {
    await step(run(DROP, { id }));
    await look();
  }
} else {
  await step(run("{ big: boatById(id: 5) { ...Size } small: boatById(id: 3) { ...Size } } fragment Size on Boat { name feet }"));
  await step(run("{ boatById(id: 7) { harbourByHarbourId { depth boatsByHarbourId { nodes { feet rig } } } } }"));
  await step(run('{ allBoats(condition: { rig: "ketch" }) { totalCount nodes { name harbourByHarbourId { name } } } }'));
  await step(run('mutation { createBoat(input: { boat: { name: "Scoter", rig: "ketch", feet: 48, harbourId: 3 } }) { boat { id } } }'));
  await step(run(EDIT, { id: 2, patch: { feet: 45 } }), run(EDIT, { id: 33, patch: { feet: 2 } }));
  await step(run(DROP, { id: 6 }));
  await step(run(BOATS, { first: 2, after: after(4) }), run(BOAT, { id: 6 }), run(HARBOURS));
}

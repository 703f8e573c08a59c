import { createTRPCClient, httpBatchLink } from "@trpc/client";
import superjson from "superjson";

const [script, url] = process.argv.slice(2);
const { seed } = createTRPCClient({ links: [httpBatchLink({ url: `${url}/rpc`, transformer: superjson })] });

// Calls that are made together travel in one batch. A date must come back as a Date.
const step = async (...calls) => {
  const settled = await Promise.allSettled(calls);
  const outcomes = settled.map((one) => (one.reason ? [one.reason.message, one.reason.data] : one.value));
  console.log(JSON.stringify(superjson.serialize(outcomes)));
};

if (script === "record") {
  await step(seed.all.query());
  await step(seed.all.query({ bed: "north" }), seed.all.query({ bed: "wall" }));
  await step(seed.byId.query(2), seed.byId.query(5), seed.byId.query(90));
  for (const [name, bed, grams, id] of [["Rue", "wall", 15, 8], ["Hyssop", "south", 64, 9]]) {
    await step(seed.add.mutate({ name, bed, grams }));
    await step(seed.byId.query(id), seed.all.query());
  }
  await step(seed.add.mutate({ name: "Dill", bed: "wall", grams: 3 }));
  await step(seed.edit.mutate({ id: 3, data: { grams: 7 } }), seed.edit.mutate({ id: 8, data: { name: "Herb Rue" } }));
  await step(seed.edit.mutate({ id: 1, data: { bed: "south", grams: 99 } }));
  await step(seed.byId.query(3), seed.all.query());
  for (const id of [4, 9]) {
    await step(seed.remove.mutate(id));
    await step(seed.byId.query(id), seed.all.query());
  }
} else {
  await step(seed.byId.query(7), seed.all.query({ bed: "south" }));
  await step(seed.add.mutate({ name: "Caraway", bed: "south", grams: 21 }), seed.remove.mutate(2));
  await step(seed.all.query({ bed: "south" }), seed.byId.query(2), seed.byId.query(8));
  await step(seed.add.mutate({ name: "Tansy", bed: "north", grams: 1 }));
  await step(seed.edit.mutate({ id: 6, data: { name: "Feverfew", bed: "north" } }));
  await step(seed.edit.mutate({ id: 41, data: { grams: 2 } }), seed.remove.mutate(42));
  await step(seed.all.query({ bed: undefined }));
}

// A seed bank on tRPC's own server, with superjson. It holds its rows in memory.
import { initTRPC, TRPCError } from "@trpc/server";
import { createHTTPServer } from "@trpc/server/adapters/standalone";
import superjson from "superjson";
import { z } from "zod";

const names = ["Yarrow", "Borage", "Dill", "Sorrel", "Lovage", "Tansy", "Chervil"];
const beds = ["north", "south", "wall"];
let seeds = names.map((name, n) => ({
  id: n + 1, name, bed: beds[n % 3], grams: 40 + ((n * 37) % 90), sownAt: new Date(Date.UTC(2025, n, 3)),
}));
let last = seeds.length;

const find = (id) => {
  const seed = seeds.find((each) => each.id === id);
  if (!seed) throw new TRPCError({ code: "NOT_FOUND", message: `No seed with id ${id}` });
  return seed;
};

const t = initTRPC.create({ transformer: superjson, isDev: false });
const fields = z.object({ name: z.string(), bed: z.string(), grams: z.number() });
const router = t.router({
  health: t.procedure.query(() => "ok"),
  seed: t.router({
    all: t.procedure
      .input(z.object({ bed: z.string().optional() }).optional())
      .query(({ input }) => seeds.filter((seed) => !input?.bed || seed.bed === input.bed)),
    byId: t.procedure.input(z.number()).query(({ input }) => find(input)),
    add: t.procedure.input(fields).mutation(({ input }) => {
      if (seeds.some((seed) => seed.name === input.name))
        throw new TRPCError({ code: "CONFLICT", message: `${input.name} already exists` });
      seeds.push({ id: ++last, ...input, sownAt: new Date() });
      return seeds.at(-1);
    }),
    edit: t.procedure
      .input(z.object({ id: z.number(), data: fields.partial() }))
      .mutation(({ input }) => Object.assign(find(input.id), input.data)),
    remove: t.procedure.input(z.number()).mutation(({ input }) => {
      const gone = find(input);
      seeds = seeds.filter((seed) => seed !== gone);
    }),
  }),
});

createHTTPServer({ router, basePath: "/rpc/" }).listen(Number(process.argv[2]), "127.0.0.1");

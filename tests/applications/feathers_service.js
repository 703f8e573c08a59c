// A help desk in Feathers, put together as its generator does it: Koa, Knex services and TypeBox schemas.
// Usage: node feathers_service.js PORT DATABASE
const { feathers } = require("@feathersjs/feathers");
const { KnexService } = require("@feathersjs/knex");
const { bodyParser, errorHandler, koa, rest } = require("@feathersjs/koa");
const { Ajv, addFormats, hooks, resolve } = require("@feathersjs/schema");
const { StringEnum, Type, getValidator, querySyntax } = require("@feathersjs/typebox");

const [port, filename] = process.argv.slice(2);
const database = require("knex")({ client: "better-sqlite3", connection: { filename }, useNullAsDefault: true });
const closed = { additionalProperties: false };
const bodies = addFormats(new Ajv({}), ["email"]);
const queries = addFormats(new Ajv({ coerceTypes: true }), ["email"]);
const SERVICES = {
  customers: {
    members: { name: Type.String(), email: Type.String({ format: "email" }), city: Type.String() },
    columns: "name text, email text unique, city text",
  },
  tickets: {
    members: {
      subject: Type.String(),
      status: Type.Optional(StringEnum(["open", "waiting", "closed"])),
      priority: Type.Integer({ minimum: 1, maximum: 5 }),
      customerId: Type.Integer(),
    },
    columns: "subject text, status text default 'open', priority integer, customerId integer references customers",
  },
  replies: {
    members: { text: Type.String(), ticketId: Type.Integer() },
    columns: "text text, ticketId integer references tickets on delete cascade",
  },
};

async function main() {
  const app = koa(feathers());
  app.use(errorHandler());
  app.use(bodyParser());
  app.configure(rest());
  for (const [name, { members, columns }] of Object.entries(SERVICES)) {
    await database.raw(
      `create table if not exists ${name} (id integer primary key autoincrement, ${columns}, createdAt bigint)`,
    );
    const data = Type.Object(members, closed);
    const row = Type.Object({ id: Type.Integer(), createdAt: Type.Integer(), ...members });
    app.use(name, new KnexService({ Model: database, name, paginate: { default: 10, max: 50 } }), {
      methods: ["find", "get", "create", "patch", "remove"],
    });
    app.service(name).hooks({
      before: {
        all: [hooks.validateQuery(getValidator(querySyntax(row), queries))],
        create: [
          hooks.validateData(getValidator(data, bodies)),
          hooks.resolveData(resolve({ createdAt: async () => Date.now() })),
        ],
        patch: [hooks.validateData(getValidator(Type.Partial(data), bodies))],
      },
    });
  }
  await app.listen(Number(port), "127.0.0.1");
}

main();

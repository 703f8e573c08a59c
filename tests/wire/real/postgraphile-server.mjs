// PostGraphile on a PostgreSQL that lives in this process.
import { createServer } from "node:http";
import { PGlite } from "@electric-sql/pglite";
import { PGLiteSocketServer } from "@electric-sql/pglite-socket";
import { postgraphile } from "postgraphile";

const db = await PGlite.create();
await db.exec(`
  create table harbours (id serial primary key, name text not null, depth int not null);
  create table boats (
    id serial primary key, name text not null unique, rig text not null, feet int not null,
    harbour_id int not null references harbours
  );
  insert into harbours (name, depth) values ('Kinsale', 12), ('Oban', 31), ('Falmouth', 18);
  insert into boats (name, rig, feet, harbour_id) values
    ('Petrel', 'sloop', 28, 1), ('Skua', 'ketch', 44, 2), ('Tern', 'sloop', 22, 3), ('Fulmar', 'yawl', 37, 1),
    ('Gannet', 'ketch', 51, 2), ('Puffin', 'sloop', 19, 3), ('Shag', 'yawl', 33, 2);
`);
const socket = new PGLiteSocketServer({ db, host: "127.0.0.1", port: 0 });
await socket.start();

const pool = { connectionString: `postgres://postgres@${socket.getServerConn()}/postgres`, max: 1 };
const graphql = postgraphile(pool, "public", { enableQueryBatching: true, disableQueryLog: true, graphiql: false });
await graphql.getGraphQLSchema();
createServer((request, response) => (request.url === "/" ? response.end() : graphql(request, response)))
  .listen(Number(process.argv[2]), "127.0.0.1");

// The lists of a small magazine. keystone.py holds their tables.
import { config, list } from "@keystone-6/core";
import { allowAll } from "@keystone-6/core/access";
import { checkbox, integer, relationship, select, text } from "@keystone-6/core/fields";
import { PrismaLibSql } from "@prisma/adapter-libsql";

const required = { validation: { isRequired: true } };
const kind = (fields: any) => list({ access: allowAll, fields, ui: { listView: { pageSize: 10 } } });

export default config({
  db: {
    provider: "sqlite",
    prismaClientOptions: () => ({ adapter: new PrismaLibSql({ url: process.env.DATABASE_URL! }) }),
  },
  server: { options: { host: "127.0.0.1", port: Number(process.env.PORT) } },
  telemetry: false,
  lists: {
    Author: kind({
      name: text(required),
      email: text({ ...required, isIndexed: "unique" }),
      active: checkbox(),
      posts: relationship({ ref: "Post.author", many: true }),
    }),
    Post: kind({
      title: text(required),
      status: select({ options: ["draft", "review", "published"], defaultValue: "draft" }),
      words: integer(),
      author: relationship({ ref: "Author.posts" }),
      tags: relationship({ ref: "Tag.posts", many: true }),
    }),
    Tag: kind({
      name: text({ ...required, isIndexed: "unique" }),
      posts: relationship({ ref: "Post.tags", many: true }),
    }),
  },
});

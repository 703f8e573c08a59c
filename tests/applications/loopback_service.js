// A lending library in LoopBack 4, with the framework's own CRUD controllers: node loopback_service.js PORT FILE
const { inject } = require("@loopback/core");
const {
  Entity, RepositoryMixin, belongsTo, defineCrudRepositoryClass, hasMany, juggler, model, property,
} = require("@loopback/repository");
const { RestApplication } = require("@loopback/rest");
const { defineCrudRestController } = require("@loopback/rest-crud");

class Author extends Entity {}
class Book extends Entity {}
class Member extends Entity {}
class Loan extends Entity {}

const required = (type, jsonSchema) => property({ type, required: true, jsonSchema });
const optional = (type, more) => property({ type, ...more });
const parent = (target, name) => belongsTo(() => target, { name }, { type: "number", required: true });
const children = (target, keyTo) => hasMany(() => target, { keyTo });

const MODELS = [
  [Author, {
    name: required("string"),
    country: optional("string"),
    born: optional("number"),
    books: children(Book, "authorId"),
  }],
  [Book, {
    title: required("string", { minLength: 2 }),
    genre: required("string", { enum: ["novel", "crime", "poetry", "travel"] }),
    year: optional("number"),
    copies: optional("number", { default: 1, jsonSchema: { minimum: 0 } }),
    authorId: parent(Author, "author"),
  }],
  [Member, {
    name: required("string"),
    email: required("string", { format: "email" }),
    active: optional("boolean", { default: true }),
    loans: children(Loan, "memberId"),
  }],
  [Loan, {
    bookId: parent(Book, "book"),
    memberId: parent(Member, "member"),
    due: required("date"),
    returned: optional("boolean", { default: false }),
    createdAt: optional("date", { defaultFn: "now" }),
  }],
];

const [port, file] = process.argv.slice(2);
const app = new (RepositoryMixin(RestApplication))({ rest: { host: "127.0.0.1", port: Number(port) } });
const database = new juggler.DataSource({ name: "db", connector: "memory", file });
const repositories = new Map();

for (const [entity, members] of MODELS) {
  property({ type: "number", id: true, generated: true })(entity.prototype, "id");
  for (const [name, decorate] of Object.entries(members)) decorate(entity.prototype, name);
  model()(entity);
}
for (const [entity] of MODELS) repositories.set(entity, new (defineCrudRepositoryClass(entity))(database));
for (const [entity, repository] of repositories) {
  for (const { name, type, target } of Object.values(entity.definition.relations)) {
    const create = type === "hasMany" ? "createHasManyRepositoryFactoryFor" : "createBelongsToAccessorFor";
    const relation = repository[create](name, async () => repositories.get(target()));
    repository.registerInclusionResolver(name, relation.inclusionResolver);
  }
  const controller = defineCrudRestController(entity, { basePath: `/${entity.name.toLowerCase()}s` });
  app.bind(`repositories.${entity.name}`).to(repository);
  inject(`repositories.${entity.name}`)(controller, undefined, 0);
  app.controller(controller);
}
app.start();

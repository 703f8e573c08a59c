# Real servers of procedures, each with its own client library: tRPC, GraphQL and the AWS JSON protocol.
npm install --silent --no-audit --no-fund --no-package-lock --prefix "$TOOLS/rpc-node" \
    @trpc/server@11.25.2 @trpc/client@11.25.2 superjson@2.2.7 zod@4.6.7 \
    postgraphile@4.14.1 @apollo/client@3.14.1 graphql@15.11.0 \
    @electric-sql/pglite@0.6.3 @electric-sql/pglite-socket@0.3.4

install_into "$TOOLS/aws" --compile-bytecode moto==5.2.7 boto3==1.45.8 flask flask-cors

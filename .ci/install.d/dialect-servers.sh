# SAP CAP, which serves OData 4 and through its adapter OData 2, with a client for both; and PostgREST's client.
# CAP keeps its rows in sql.js, so nothing is compiled.
npm install --silent --ignore-scripts --no-package-lock --no-audit --no-fund --prefix "$TOOLS/dialect-servers" \
    @sap/cds@9.9.3 @cap-js/sqlite@2.4.2 @cap-js-community/odata-v2-adapter@1.15.10 @odata/client@2.21.10 \
    express@4.22.3 sql.js@1.17.0
python3 -m venv "$TOOLS/postgrest-client"
"$TOOLS/postgrest-client/bin/pip" install --quiet postgrest==2.34.1

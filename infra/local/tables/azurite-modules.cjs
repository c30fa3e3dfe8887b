// Each module is named in full so that the build can bundle Azurite's table service alone. Its
// other services, with their SQL drivers, would be most of what users install.
module.exports = {
  telemetry: () => require("azurite/dist/src/common/Telemetry.js"),
  queryParser: () => require("azurite/dist/src/table/persistence/QueryInterpreter/QueryParser.js"),
  server: () => require("azurite/dist/src/table/TableServer.js"),
  configuration: () => require("azurite/dist/src/table/TableConfiguration.js"),
};

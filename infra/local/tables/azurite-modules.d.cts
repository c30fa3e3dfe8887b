declare const modules: import("./azurite-internals.ts").AzuriteModules;
export = modules;

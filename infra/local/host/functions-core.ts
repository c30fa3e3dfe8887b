import { randomUUID } from "node:crypto";
import Module from "node:module";
import { pathToFileURL } from "node:url";
import { inspect } from "node:util";

// These types are the parts of @azure/functions-core that the pinned @azure/functions relies on.

export interface Binding {
  type: string;
  direction: "in" | "out";
  [property: string]: unknown;
}

export interface TypedData {
  string?: string;
  json?: string;
  bytes?: Uint8Array;
  http?: object;
}

interface Metadata {
  name: string;
  bindings: Record<string, Binding>;
}

interface ProgrammingModel {
  getInvocationModel(context: object): {
    getArguments(): Promise<{ context: unknown; inputs: unknown[] }>;
    invokeFunction(context: unknown, inputs: unknown[], handler: unknown): Promise<unknown>;
    getResponse(context: unknown, result: unknown): Promise<{ returnValue?: TypedData | null }>;
  };
}

export interface AppFunction extends Metadata {
  /** Rejects with whatever the function throws, after logging it. */
  invoke: (input: TypedData, triggerMetadata?: Record<string, TypedData>) => Promise<TypedData>;
}

const QUIET_LEVELS = new Set(["trace", "debug"]);

/** Imports a function app, standing in for the module through which it registers its functions. */
export async function loadApp(path: string): Promise<AppFunction[]> {
  const registered: { metadata: Metadata; handler: unknown }[] = [];
  let model: ProgrammingModel | undefined;
  supplyModule("@azure/functions-core", {
    setProgrammingModel: (given: ProgrammingModel) => (model = given),
    registerFunction: (metadata: Metadata, handler: unknown) =>
      registered.push({ metadata, handler }),
    registerHook(name: string): never {
      throw new Error(`the local host does not support the ${name} hook`);
    },
    log: logger("app"),
  });

  await import(pathToFileURL(path).href);
  const loaded = model;
  if (!loaded) throw new Error(`${path} registers no functions`);
  return registered.map(({ metadata, handler }) => bind(loaded, metadata, handler));
}

function bind(model: ProgrammingModel, metadata: Metadata, handler: unknown): AppFunction {
  const log = logger(metadata.name);
  const name = Object.keys(metadata.bindings).find(
    (key) => metadata.bindings[key]?.direction === "in",
  );
  return {
    ...metadata,
    async invoke(data, triggerMetadata = {}) {
      const invocation = model.getInvocationModel({
        invocationId: randomUUID(),
        metadata,
        request: { inputData: [{ name, data }], triggerMetadata },
        log,
      });
      try {
        const { context, inputs } = await invocation.getArguments();
        const result = await invocation.invokeFunction(context, inputs, handler);
        return (await invocation.getResponse(context, result)).returnValue ?? {};
      } catch (error) {
        // Only the stack: an SDK error's other fields hold the request, with its credentials.
        log("error", "system", (error instanceof Error && error.stack) || inspect(error));
        throw error;
      }
    },
  };
}

function logger(source: string): (level: string, category: string, message: string) => void {
  return (level, _category, message) => {
    if (!QUIET_LEVELS.has(level)) console.log(`${level} ${source} ${message}`);
  };
}

function supplyModule(name: string, exports: object): void {
  const loader: { require: (this: unknown, id: string) => unknown } = Module.prototype;
  const original = loader.require;
  loader.require = function (id) {
    return id === name ? exports : original.call(this, id);
  };
}

import { describe, expect, it } from "vitest";
import { storedKinds } from "../../../../shared/model/cluster-api/stored-kinds.ts";
import { admitted } from "../../model/admitted.ts";

describe("the kinds that are only stored", () => {
  it.each(storedKinds)(
    "keeps the spec of a $kind as given, with a warning unless it is a template",
    (kind) => {
      const spec = { replicas: 3, template: { anything: ["at", "all"] } };
      const { object, warnings } = admitted(kind, { spec });
      expect(object?.["spec"]).toEqual(spec);
      const storedOnly = expect.stringContaining(`${kind.kind} is stored only`);
      const general = warnings.filter((warning) => !warning.startsWith("spec."));
      expect(general).toEqual(kind.kind.endsWith("Template") ? [] : [storedOnly]);
    },
  );
});

import { describe, expect, it } from "vitest";
import { clusterVersioning } from "../../../../../shared/model/cluster-api/cluster.ts";
import { accepted, admission, clusterWith, deployments, V1, V2 } from "./samples.ts";

const rest = { class: "base", version: "v1.33.4", controlPlane: { replicas: 3 } };
const { workers } = deployments({});
const managed = { ...rest, worker: { deployments: workers.machineDeployments } };
const written = (spec: object, apiVersion = V1) => ({ ...clusterWith(), apiVersion, spec });

describe("spec.managed", () => {
  it("is stored as spec.topology, in the Cluster's own version", () => {
    expect(accepted(written({ managed }))).toEqual(clusterWith());
    expect(accepted(written({ managed }, V2))).toEqual(
      clusterVersioning.convert(clusterWith(), "v1beta2"),
    );
  });

  it("needs no workers, and no v before the version", () => {
    expect(accepted(written({ managed: { class: "base", version: "1.33.4" } })).spec).toStrictEqual(
      {
        topology: { class: "base", version: "v1.33.4" },
      },
    );
  });

  it.each([V1, V2])("replaces the stored topology when it is applied again in %s", (apiVersion) => {
    const stored = accepted(written({ managed }, apiVersion));
    const merged = written(
      { ...stored.spec, managed: { ...managed, controlPlane: { replicas: 5 } } },
      apiVersion,
    );
    expect(accepted(merged, stored).spec).toEqual({
      topology: { ...(stored.spec.topology as object), controlPlane: { replicas: 5 } },
    });
  });

  it("is held to the rules of an upgrade", () => {
    const { problems } = admission(
      written({ managed: { ...managed, version: "v1.32.0" } }),
      clusterWith(),
    );
    expect(problems).toEqual([expect.stringContaining("no downgrades")]);
  });

  it.each([
    [{ managed, topology: rest }, "spec.managed: is another spelling of spec.topology"],
    [{ managed: { ...rest, workers } }, "spec.managed.workers: unknown field"],
    [
      { managed: { ...rest, worker: { deployments: [{ name: "a" }] } } },
      "spec.managed.worker.deployments[0].class",
    ],
  ])("is refused where it was written (%#)", (spec, expected) => {
    expect(admission(written(spec)).problems).toEqual([expect.stringContaining(expected)]);
  });
});

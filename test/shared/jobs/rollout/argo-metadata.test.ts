import { describe, expect, it } from "vitest";
import { admit } from "../../../../shared/model/admission/admit.ts";
import { kinds } from "../../../../shared/kinds.ts";
import { formatProblem } from "../../../../shared/model/problem.ts";
import { analysis, metric } from "./analysis/prometheus.ts";
import { rollout } from "./scenes.ts";

const ANALYSES = ["AnalysisTemplate", "ClusterAnalysisTemplate", "AnalysisRun"];

describe.each([rollout(), ...ANALYSES.map((kind) => analysis(kind, { metrics: [metric()] }))])(
  "a $kind",
  (manifest) => {
    function warningsAbout(field: string, key: string) {
      const metadata = { ...manifest.metadata, [field]: { [key]: "x" } };
      const admission = admit(kinds, { ...manifest, metadata });
      return admission.ok && admission.warnings.map(formatProblem);
    }

    it.each([
      ["annotations", "notifications.argoproj.io/subscribe.on-rollout-aborted.slack", "sends no"],
      ["annotations", "notifications.argoproj.io/subscriptions", "sends no"],
      ["labels", "argo-rollouts.argoproj.io/controller-instance-id", "whichever controller"],
      ["annotations", "argocd.argoproj.io/sync-wave", "Argo CD"],
      ["annotations", "argocd-image-updater.argoproj.io/image-list", "Argo CD"],
      ["annotations", "rollout.argoproj.io/yet-to-come", "does not act"],
    ])("is warned about its %s %s", (field, key, reason) => {
      expect(warningsAbout(field, key)).toEqual([
        expect.stringMatching(`^metadata.${field}\\["${key}"\\]: is ignored: .*${reason}`),
      ]);
    });

    it.each(["rollout.argoproj.io/revision", "argocd.argoproj.io/tracking-id", "example.com/team"])(
      "is not warned about %s, which asks for nothing",
      (key) => expect(warningsAbout("annotations", key)).toEqual([]),
    );
  },
);

import { z } from "zod";
import { durationText, millisecondsOf } from "../../../model/duration.ts";
import { namespaceName, objectName, optionalText } from "../../../model/fields.ts";
import { quotedText, zeroAsAbsent } from "../../../model/fields.ts";
import { querySelector } from "../../../model/label-selector.ts";
import { HOUR, SECOND } from "../../../runtime/clock.ts";

const flag = z.boolean().optional();

function unsupported(why: string): typeof flag {
  return flag.refine((value) => value !== true, `is not supported: ${why}; remove it`);
}

const timeout = durationText.refine(
  (text) => millisecondsOf(text) >= SECOND && millisecondsOf(text) <= 24 * HOUR,
  "must be from 1s to 24h",
);

const options = z.strictObject({
  disableHooks: flag,
  wait: flag,
  waitForJobs: flag,
  dependencyUpdate: flag,
  timeout: timeout.optional(),
  skipCRDs: flag,
  // Upstream's name for rendering the notes of subcharts.
  options: flag,
  disableOpenAPIValidation: flag,
  atomic: flag,
  takeOwnership: flag,
  enableClientCache: unsupported("each run of Helm is a new pod, with no cache"),
  install: z
    .strictObject({
      createNamespace: flag,
      includeCRDs: unsupported("Helm installs a chart's CRDs unless skipCRDs is set"),
    })
    .optional(),
  upgrade: z
    .strictObject({
      force: flag,
      resetValues: flag,
      reuseValues: flag,
      resetThenReuseValues: flag,
      recreate: flag,
      maxHistory: z.int32().min(0).optional(),
      cleanupOnFail: flag,
    })
    .optional(),
  uninstall: z.strictObject({ keepHistory: flag, description: optionalText }).optional(),
});

const repoURL = z
  .string()
  .regex(
    /^(https?|oci):\/\/[^\s/]\S*$/,
    "must be a URL that starts with https://, http:// or oci://",
  )
  .refine(
    (url) => !/^\w+:\/\/[^/]*@/.test(url),
    "must not hold a user or password, which would show in the Job; use an OCI registry and spec.credentials",
  );

const releaseName = z
  .string()
  .regex(
    /^(?=.{1,53}$)[a-z\d]([a-z\d-]*[a-z\d])?(\.[a-z\d]([a-z\d-]*[a-z\d])?)*$/,
    'must be up to 53 lowercase letters, digits, "-" or ".", with a letter or digit at each end',
  );

const secretReference = z.strictObject({
  name: objectName,
  namespace: zeroAsAbsent(namespaceName),
});

const chart = z.strictObject({
  chartName: z
    .string()
    .regex(/^\w[\w.-]*(\/\w[\w.-]*)*$/, "must be the name of a chart, such as tigera-operator"),
  repoURL,
  version: zeroAsAbsent(quotedText),
  reconcileStrategy: zeroAsAbsent(z.enum(["Continuous", "InstallOnce"])),
  options: options.optional(),
  credentials: z.strictObject({ secret: secretReference, key: optionalText }).optional(),
  tlsConfig: z
    .strictObject({ caSecret: secretReference.optional(), insecureSkipTLSVerify: flag })
    .optional(),
});

export const proxySchema = z.object({
  spec: chart.extend({
    clusterSelector: querySelector,
    releaseName: zeroAsAbsent(releaseName),
    namespace: zeroAsAbsent(namespaceName),
    valuesTemplate: optionalText,
  }),
});

export const releaseSchema = z.object({
  spec: chart.extend({
    clusterRef: z.object({ name: objectName }),
    releaseName,
    namespace: namespaceName,
    values: z.string().default(""),
  }),
});

export type ProxySpec = z.infer<typeof proxySchema>["spec"];
export type ReleaseSpec = z.infer<typeof releaseSchema>["spec"];

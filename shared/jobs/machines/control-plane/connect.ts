import { EtcdClient } from "../../../kube/etcd.ts";
import { adminSession } from "../../../kube/managed-cluster.ts";
import type { Cluster } from "../../../model/cluster-api/cluster.ts";
import { HOUR } from "../../../runtime/clock.ts";
import { readAuthority } from "../secrets/authorities.ts";
import { issueClientCertificate } from "../secrets/certificates.ts";
import type { Context } from "./record.ts";

/** With a certificate that is made for this one phase, and is never stored. */
export async function connectToEtcd(context: Context, cluster: Cluster): Promise<EtcdClient> {
  const now = context.clock.now();
  const [session, authority] = await Promise.all([
    adminSession(context, cluster),
    readAuthority(context.objects, cluster, "etcd", now),
  ]);
  const options = { commonName: "slipway", now, lifetime: HOUR };
  const { cert, key } = await issueClientCertificate(authority, options);
  return new EtcdClient(session, { ca: authority.cert, cert, key });
}

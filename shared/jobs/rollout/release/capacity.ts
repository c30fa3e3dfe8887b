/** The fewest pods that can carry a percentage of the traffic. */
export function podsFor(replicas: number, weight: number): number {
  return Math.ceil((replicas * weight) / 100);
}

/** The largest percentage of the traffic that these pods can carry. */
export function capacityOf(replicas: number, pods: number): number {
  return pods >= replicas ? 100 : Math.floor((pods * 100) / replicas);
}

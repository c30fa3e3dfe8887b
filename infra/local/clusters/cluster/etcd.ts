import { randomBytes } from "node:crypto";
import type { ApiReply } from "../api/http.ts";
import { type Json, textAt } from "../api/object.ts";

export interface Member {
  /** 64 bits, in decimal. */
  id: string;
  /** Its Node's name. A learner that has never started has none. */
  name: string;
  address: string;
  isLearner: boolean;
}

export interface EtcdState {
  id: string;
  members: Member[];
  leader?: string | undefined;
  term: number;
}

/** gRPC's codes, as etcd's JSON gateway reports them. */
const [INVALID, NOT_FOUND, PRECONDITION, UNAVAILABLE] = [
  { code: 3, status: 400 },
  { code: 5, status: 404 },
  { code: 9, status: 400 },
  { code: 14, status: 503 },
] as const;

export function newId(): string {
  return randomBytes(8).readBigUInt64BE().toString();
}

/** etcd's membership, quorum and leadership. */
export class Etcd {
  constructor(
    private readonly state: EtcdState,
    private readonly isRunning: (memberId: string) => boolean,
  ) {}

  get members(): readonly Member[] {
    return this.state.members;
  }

  get hasQuorum(): boolean {
    return this.isQuorate(this.voters);
  }

  /** Holds an election if the last leader is gone. */
  get leader(): Member | undefined {
    const candidates = this.hasQuorum ? this.voters.filter(({ id }) => this.isRunning(id)) : [];
    const leader = candidates.find(({ id }) => id === this.state.leader) ?? candidates[0];
    if (leader) this.lead(leader.id);
    return leader;
  }

  has(memberId: string | undefined): boolean {
    return this.members.some(({ id }) => id === memberId);
  }

  refusalOfLearner(): string | undefined {
    if (this.members.some(({ isLearner }) => isLearner))
      return "etcdserver: too many learner members in cluster";
    return this.voters.every(({ id }) => this.isRunning(id))
      ? undefined
      : "etcdserver: unhealthy cluster";
  }

  addLearner(address: string): string {
    const id = newId();
    this.state.members.push({ id, name: "", address, isLearner: true });
    return id;
  }

  promote(memberId: string, name: string): void {
    this.state.members = this.members.map((member) =>
      member.id === memberId ? { ...member, name, isLearner: false } : member,
    );
  }

  /** A request to one member's JSON gateway. */
  serve(self: string, path: string, body: unknown): ApiReply {
    const answer = (fields: Json = {}): ApiReply => {
      const header = {
        cluster_id: this.state.id,
        member_id: self,
        raft_term: String(this.state.term),
      };
      return { status: 200, body: { header, ...fields } };
    };
    const { leader } = this;
    if (!leader) return refusal(UNAVAILABLE, "no leader");
    switch (path) {
      case "/v3/cluster/member/list":
        return answer({ members: this.members.map(describe) });
      case "/v3/cluster/member/remove":
        return this.remove(body) ?? answer({ members: this.members.map(describe) });
      case "/v3/maintenance/status":
        return answer({ version: "3.5.16", leader: leader.id, raftTerm: String(this.state.term) });
      case "/v3/maintenance/alarm":
        return answer();
      case "/v3/maintenance/transfer-leadership":
        return self === leader.id
          ? (this.transfer(body) ?? answer())
          : refusal(PRECONDITION, "not leader");
      default:
        return { status: 404, body: "404 page not found\n" };
    }
  }

  private get voters(): Member[] {
    return this.members.filter(({ isLearner }) => !isLearner);
  }

  private isQuorate(voters: Member[]): boolean {
    return voters.filter(({ id }) => this.isRunning(id)).length > voters.length / 2;
  }

  private lead(memberId: string): void {
    if (memberId !== this.state.leader) this.state.term += 1;
    this.state.leader = memberId;
  }

  private remove(body: unknown): ApiReply | undefined {
    const memberId = textAt(body, "ID");
    if (!/^\d+$/.test(memberId)) return refusal(INVALID, "invalid member ID");
    if (!this.has(memberId)) return refusal(NOT_FOUND, "member not found");
    if (!this.isQuorate(this.voters.filter(({ id }) => id !== memberId)))
      return refusal(UNAVAILABLE, "unhealthy cluster");
    this.state.members = this.members.filter(({ id }) => id !== memberId);
    return undefined;
  }

  private transfer(body: unknown): ApiReply | undefined {
    const target = this.voters.find(({ id }) => id === textAt(body, "targetID"));
    if (!target) return refusal(PRECONDITION, "bad leader transferee");
    if (!this.isRunning(target.id))
      return refusal(UNAVAILABLE, "request timed out, leader transfer took too long");
    this.lead(target.id);
    return undefined;
  }
}

/** The gateway leaves out whatever is empty or false. */
function describe({ id, name, address, isLearner }: Member): Json {
  const started = name && { name, clientURLs: [`https://${address}:2379`] };
  return {
    ID: id,
    peerURLs: [`https://${address}:2380`],
    ...started,
    ...(isLearner && { isLearner }),
  };
}

function refusal({ code, status }: { code: number; status: number }, cause: string): ApiReply {
  const message = `etcdserver: ${cause}`;
  return { status, body: { error: message, code, message } };
}

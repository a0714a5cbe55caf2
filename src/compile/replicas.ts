/** The connected proxies of each workload, and the revision of the history up to which they have been brought. */
export class Replicas<Member extends { readonly workload: string }> {
  readonly #groups = new Map<string, { readonly members: Set<Member>; revision?: number }>();

  has(workload: string): boolean {
    return this.#groups.has(workload);
  }

  of(workload: string): Iterable<Member> {
    return this.#groups.get(workload)?.members ?? [];
  }

  add(member: Member): void {
    const group = this.#groups.get(member.workload) ?? { members: new Set() };
    group.members.add(member);
    this.#groups.set(member.workload, group);
  }

  delete(member: Member): void {
    const members = this.#groups.get(member.workload)?.members;
    if (members?.delete(member) && !members.size) this.#groups.delete(member.workload);
  }

  /** A workload's members, unless they were already handed out for this revision. */
  behind(workload: string, revision: number): Iterable<Member> {
    const group = this.#groups.get(workload);
    if (!group || group.revision === revision) return [];
    group.revision = revision;
    return group.members;
  }
}

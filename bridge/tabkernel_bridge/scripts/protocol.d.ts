export type OutlineRow = [number, string, string, string[], number, string, string, boolean];
export interface Change {
  kind: "appeared" | "changed" | "went" | "error" | "message" | "scrolled" | "page" | "control";
  role: string; name: string; states: string[]; value: string; handle: number;
  was?: string; is_error?: boolean; controls?: Change[]; more?: number; position?: number[];
}
export interface Step { engine: string; value: string; exact: boolean; name: string | null; states: Record<string, string>; flags?: string | null; inner?: Step[][] }
export interface Search { steps: Step[]; starts: number[]; scope: number | null; owners: number[]; records?: string | null; single?: boolean; acts?: string | null }

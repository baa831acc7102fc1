import { msg, t } from "@lingui/core/macro";
import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useViewer } from "../api/hooks";
import { paths } from "../ui/paths";
import { Empty } from "../ui/states";

const TITLES = {
  isMember: msg`This page is for members`,
  isModerator: msg`This page is for moderators`,
  isStaff: msg`This page is for staff`,
  isAdmin: msg`This page is for admins`,
};

/** Says why a view is closed. It is the server that enforces it. */
export function Only({ who, children }: { who: keyof typeof TITLES; children: ReactNode }) {
  const viewer = useViewer();
  // Staff look after reported messages even while there is no forum to moderate.
  if (viewer[who] || (who === "isModerator" && viewer.isStaff)) return children;
  return (
    <Empty icon={Lock} title={t(TITLES[who])}>
      {!viewer.isMember && (
        <Link className="button primary" href={paths.logIn()}>
          {t`Log in`}
        </Link>
      )}
    </Empty>
  );
}

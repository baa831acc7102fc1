import { t } from "@lingui/core/macro";
import {
  Bell,
  ChartLine,
  EyeOff,
  Hourglass,
  LayoutList,
  LogOut,
  Mail,
  Search,
  Settings,
  Shield,
  Sparkles,
  User,
  Wrench,
  type LucideIcon,
} from "lucide-react";
import { Link, useLocation } from "wouter";
import { takesAnyone } from "../accounts/registration";
import { useLogOut } from "../accounts/useLogOut";
import type { Author } from "../api/fragments";
import { useCounts, useViewer } from "../api/hooks";
import { number } from "../ui/format";
import { Menu, MenuItem } from "../ui/Menu";
import { paths } from "../ui/paths";
import { Avatar } from "../ui/Person";
import icon from "./icon.svg";

export function Header() {
  const viewer = useViewer();
  const counts = useCounts();
  useLocation(); // The links to log in lead back to the present page.
  return (
    <header className="bar">
      <Link className="brand" href="/">
        <img src={viewer.site.logoUrl ?? icon} alt="" width={28} height={28} />
        <bdi>{viewer.site.name}</bdi>
      </Link>
      <nav className="primary-nav" aria-label={t`Main`}>
        <NavLink href="/" icon={LayoutList} label={t`Forums`} />
        <NavLink href="/new" icon={Sparkles} label={t`New`} count={counts?.newTopicCount} />
        <NavLink href="/search" icon={Search} label={t`Search`} />
        {viewer.isMember && (
          <NavLink
            href="/messages"
            icon={Mail}
            label={t`Messages`}
            count={counts?.unreadMessageCount}
          />
        )}
        {(viewer.isModerator || viewer.isStaff) && (
          <NavLink
            href="/moderation"
            icon={Shield}
            label={t`Moderate`}
            count={counts && counts.waitingPostCount + counts.reportCount}
          />
        )}
      </nav>
      <nav className="account-nav" aria-label={t`Account`}>
        {viewer.author && (
          <NavLink
            href="/notifications"
            icon={Bell}
            label={t`Notifications`}
            count={counts?.notificationCount}
          />
        )}
        {viewer.isMember && viewer.author ? (
          <AccountMenu author={viewer.author} />
        ) : (
          <>
            <NavLink href="/settings" icon={Settings} label={t`Settings`} />
            <Link className="button quiet" href={paths.logIn()}>
              {t`Log in`}
            </Link>
            {takesAnyone(viewer.site) && (
              <Link className="button primary" href={paths.logIn("register")}>
                {t`Register`}
              </Link>
            )}
          </>
        )}
      </nav>
    </header>
  );
}

type NavLinkProps = { href: string; icon: LucideIcon; label: string; count?: number };

function NavLink({ href, icon: Icon, label, count }: NavLinkProps) {
  const [path] = useLocation();
  const section = path.replace(/^\/(forums|topics)\/.*/, "/");
  const isCurrent = section === href || section.startsWith(`${href}/`);
  return (
    <Link className="nav-link" href={href} aria-current={isCurrent ? "page" : undefined}>
      <Icon />
      <span className="label">{label}</span>{" "}
      {!!count && <span className="count">{number(count)}</span>}
    </Link>
  );
}

function AccountMenu({ author }: { author: Author }) {
  const { isStaff, isAdmin } = useViewer();
  const logOut = useLogOut();
  return (
    <Menu label={t`Account of ${author.name}`} trigger={<Avatar author={author} />}>
      <Link href={paths.person(author.id)}>
        <User /> <bdi>{author.name}</bdi>
      </Link>
      <Link href="/unpublished">
        <Hourglass /> {t`Unpublished posts`}
      </Link>
      <Link href="/settings">
        <Settings /> {t`Settings`}
      </Link>
      <Link href="/settings/ignored">
        <EyeOff /> {t({ message: "Ignored", context: "the list of all that is ignored" })}
      </Link>
      {isStaff && (
        <Link href={isAdmin ? "/admin/forums" : "/admin/members"}>
          <Wrench /> {t`Administration`}
        </Link>
      )}
      {isStaff && (
        <Link href="/admin/statistics">
          <ChartLine /> {t`Statistics`}
        </Link>
      )}
      <MenuItem icon={LogOut} run={logOut}>
        {t`Log out`}
      </MenuItem>
    </Menu>
  );
}

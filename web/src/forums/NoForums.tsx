import { t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { MessagesSquare, Sprout } from "lucide-react";
import { useQuery } from "urql";
import { Link } from "wouter";
import { graphql } from "../api/graphql";
import { useViewer } from "../api/hooks";
import { paths } from "../ui/paths";
import { Empty, Loaded } from "../ui/states";

const HasAdmin = graphql(`
  query HasAdmin {
    site {
      hasAdmin
    }
  }
`);

/** On a new site, it tells the operator what to do next. */
export function NoForums() {
  const { isAdmin, isMember } = useViewer();
  const query = useQuery({ query: HasAdmin });
  if (isAdmin) {
    return (
      <Empty icon={Sprout} title={t`Set up your site`}>
        <p>{t`Give it a name and choose who may register. Then make a place to write in.`}</p>
        <div className="actions">
          <Link className="button" href="/admin/site">
            {t`Name the site`}
          </Link>
          <Link className="button primary" href="/admin/forums">
            {t`Create the first forum`}
          </Link>
        </div>
      </Empty>
    );
  }
  return (
    <Loaded query={query}>
      {({ site }) =>
        site.hasAdmin ? (
          <Empty icon={MessagesSquare} title={t`There are no forums to show`}>
            {!isMember && (
              <p>
                {t`Some may be for members only.`}{" "}
                <Link href={paths.logIn()}>{t`Log in to see them.`}</Link>
              </p>
            )}
          </Empty>
        ) : (
          <Empty icon={Sprout} title={t`This site is new, and has no admin`}>
            <p>
              <Trans>
                If it is yours, run <code>readmark create-admin NAME</code> where the server runs.
                Then log in here to name the site and create the first forum.
              </Trans>
            </p>
          </Empty>
        )
      }
    </Loaded>
  );
}

import { t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { MonitorSmartphone } from "lucide-react";
import { useQuery } from "urql";
import { PageFields } from "../api/fragments";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { PushSetting } from "../push/PushSetting";
import { Action } from "../ui/Action";
import { Pager, useAfter } from "../ui/Pager";
import { Rows } from "../ui/Rows";
import { Loaded } from "../ui/states";
import { Time } from "../ui/Time";

const Sessions = graphql(
  `
    query Sessions($after: String) {
      viewer {
        id
        sessions(after: $after) {
          nodes {
            id
            userAgent
            createdAt
            lastUsedAt
            isCurrent
          }
          pageInfo {
            ...PageFields
          }
        }
      }
    }
  `,
  [PageFields],
);
const End = graphql(`
  mutation EndSession($id: ID!) {
    endSession(input: { sessionId: $id }) {
      viewer {
        id
      }
    }
  }
`);
const EndOthers = graphql(`
  mutation EndOtherSessions {
    endOtherSessions {
      viewer {
        id
      }
    }
  }
`);

// A user agent also names what it descends from, so the order matters.
const BROWSERS = { Edg: "Edge", Firefox: "Firefox", Chrome: "Chrome", Safari: "Safari" };
const SYSTEMS = ["iPhone", "iPad", "Android", "Windows", "Mac", "Linux"];

function deviceName(userAgent: string) {
  const browser = Object.entries(BROWSERS).find(([sign]) => userAgent.includes(sign))?.[1];
  const system = SYSTEMS.find((name) => userAgent.includes(name));
  return browser && system ? t`${browser} on ${system}` : userAgent || t`An app without a name`;
}

export function Devices() {
  const { mutate, refetchAll } = useSession();
  const query = useQuery({ query: Sessions, variables: { after: useAfter() } });
  return (
    <Loaded query={query}>
      {({ viewer: { sessions } }) => (
        <>
          <PushSetting />
          <Rows items={sessions.nodes}>
            {({ id, userAgent, createdAt, lastUsedAt, isCurrent }) => (
              <li key={id}>
                <span className="forum-icon">
                  <MonitorSmartphone />
                </span>
                <div className="row-main">
                  <p title={userAgent}>{deviceName(userAgent)}</p>
                  <p className="meta">
                    <Trans>
                      Logged in <Time value={createdAt} /> · last used <Time value={lastUsedAt} />
                    </Trans>
                  </p>
                </div>
                {isCurrent ? (
                  <span className="badge">{t`This device`}</span>
                ) : (
                  <Action run={() => mutate(End, { id }).then(refetchAll)}>{t`Log out`}</Action>
                )}
              </li>
            )}
          </Rows>
          <Pager pageInfo={sessions.pageInfo} />
          {sessions.nodes.length > 1 && (
            <div className="actions">
              <Action run={() => mutate(EndOthers, {}).then(refetchAll)}>
                {t`Log out everywhere else`}
              </Action>
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}

import { t } from "@lingui/core/macro";
import { Mail, Plus, Users } from "lucide-react";
import { Link } from "wouter";
import { useViewer } from "../api/hooks";
import { readmark } from "../api/readmark";
import { isolated } from "../language/direction";
import { newCount } from "../ui/format";
import { nameOf } from "../ui/names";
import { Page } from "../ui/Page";
import { PagedList } from "../ui/PagedList";
import { useAfter } from "../ui/Pager";
import { paths } from "../ui/paths";
import { Avatar } from "../ui/Person";
import { plainText } from "../ui/Prose";
import { Empty, Followed } from "../ui/states";
import { Time } from "../ui/Time";
import { titleOf } from "./participants";

export function Inbox() {
  const me = useViewer().author?.id;
  const inbox = readmark.inbox({ after: useAfter() });
  return (
    <Page
      title={t`Messages`}
      subtitle={t`Private to those who are in them. Staff see a message only if it is reported.`}
      actions={
        <Link className="button primary" href="/messages/new">
          <Plus /> {t`New message`}
        </Link>
      }
    >
      <Followed store={inbox}>
        {(conversations) => (
          <PagedList
            page={conversations}
            empty={
              <Empty icon={Mail} title={t`No conversations yet`}>
                <p>{t`Write to one member, or to a group.`}</p>
              </Empty>
            }
          >
            {({ id, unreadCount, lastMessage: last, ...people }) => (
              <li key={id} className="topic-row" data-new={unreadCount > 0}>
                {people.participants.length === 2 ? (
                  <Avatar author={people.participants.find((author) => author.id !== me)!} />
                ) : (
                  <span className="avatar group">
                    <Users />
                  </span>
                )}
                <div className="row-main">
                  <h2 className="row-title">
                    <Link className="row-link" href={paths.conversation(id)}>
                      {titleOf(people, me)}
                    </Link>
                    {unreadCount > 0 && <span className="badge new">{newCount(unreadCount)}</span>}
                  </h2>
                  {last && (
                    <p className="meta one-line">
                      <bdi>{last.viewerDidAuthor ? t`You` : nameOf(last.author)}</bdi>:{" "}
                      {last.isDeleted
                        ? t`(deleted)`
                        : last.author.isIgnored
                          ? t`(ignored)`
                          : isolated(plainText(last.bodyHtml))}
                    </p>
                  )}
                </div>
                {last && (
                  <span className="replies">
                    <Time value={last.createdAt} />
                  </span>
                )}
              </li>
            )}
          </PagedList>
        )}
      </Followed>
    </Page>
  );
}

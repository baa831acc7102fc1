import { t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import type { OpenTopic } from "@readmark/client";
import { BookmarkMinus, Flag, History, Pencil, Trash2 } from "lucide-react";
import { useQuery } from "urql";
import { useLocation } from "wouter";
import { AuthorFields, type Post } from "../api/fragments";
import { graphql } from "../api/graphql";
import { useViewer } from "../api/hooks";
import { readmark } from "../api/readmark";
import { useSession } from "../api/session";
import { TurnDownDialog, usePostActions } from "../moderation/postActions";
import { IgnoreItem, useSilencer } from "../reading/ignoring";
import { Dialog, FormDialog, openDialog } from "../ui/Dialog";
import { TextField, type Values } from "../ui/Form";
import { Menu, MenuItem } from "../ui/Menu";
import { nameOf } from "../ui/names";
import { paths } from "../ui/paths";
import { PersonLink } from "../ui/Person";
import { Loaded } from "../ui/states";
import { Time } from "../ui/Time";
import { toast } from "../ui/toasts";

const Report = graphql(`
  mutation Report($input: ReportPostInput!) {
    reportPost(input: $input) {
      post {
        id
      }
    }
  }
`);
const Revisions = graphql(
  `
    query Revisions($id: ID!) {
      node(id: $id) {
        __typename
        id
        ... on Post {
          revisions {
            body
            replacedAt
            editor {
              ...AuthorFields
            }
          }
        }
      }
    }
  `,
  [AuthorFields],
);

export function PostMenu({
  post,
  topic,
  onEdit,
}: {
  post: Post;
  topic: OpenTopic;
  onEdit: () => void;
}) {
  const { mutate } = useSession();
  const { isMember } = useViewer();
  const { remove } = usePostActions();
  const silencer = useSilencer(topic.forum.id, topic);
  const [, navigate] = useLocation();
  const leave = () => navigate(paths.forum(topic.forum));

  async function markUnread() {
    await readmark.markUnread(post.id);
    const { name, isIgnored } = post.author;
    if (silencer?.onUnread) toast(silencer.onUnread);
    else if (isIgnored) toast(t`It is unread, but does not count as new while you ignore ${name}.`);
    leave();
  }

  // An opening post's replies stay, unless a moderator deletes the whole topic.
  const hasReplies = topic.postCount > 1 || (!topic.isWaiting && topic.waitingPosts.length > 0);
  const offersTopic = post.opensTopic && (topic.viewerCanModerate || !hasReplies);
  const offersPost = !post.opensTopic || hasReplies;
  const isToTurnDown = post.isWaiting && !post.viewerDidAuthor;

  async function report({ text }: Values) {
    await mutate(Report, { input: { postId: post.id, reason: text("reason") } });
    toast(t`Thank you. The moderators will look at it.`);
  }
  const reportDialog = (
    <FormDialog title={t`Report this post`} submit={t`Send report`} onSubmit={report}>
      <TextField
        label={t`What is wrong with it?`}
        name="reason"
        required
        hint={t`Only moderators see this.`}
      />
    </FormDialog>
  );

  return (
    <Menu label={t`Post actions`}>
      {!post.isWaiting && (
        <MenuItem icon={BookmarkMinus} run={markUnread}>
          {t`Mark unread from here`}
        </MenuItem>
      )}
      {post.viewerCanEdit && (
        <MenuItem icon={Pencil} run={onEdit}>
          {t`Edit`}
        </MenuItem>
      )}
      {post.editedAt && (post.viewerDidAuthor || topic.viewerCanModerate) && (
        <MenuItem icon={History} run={() => openDialog(<EditHistory id={post.id} />)}>
          {t`Edit history`}
        </MenuItem>
      )}
      {!post.viewerDidAuthor && (
        <IgnoreItem kind="person" target={post.author} name={nameOf(post.author)} />
      )}
      {isMember && !post.viewerDidAuthor && !post.isWaiting && (
        <MenuItem icon={Flag} run={() => openDialog(reportDialog)}>
          {t`Report`}
        </MenuItem>
      )}
      {post.viewerCanDelete &&
        (isToTurnDown ? (
          <MenuItem icon={Trash2} danger run={() => openDialog(<TurnDownDialog post={post} />)}>
            {t`Turn down`}
          </MenuItem>
        ) : (
          <>
            {offersPost && (
              <MenuItem icon={Trash2} danger run={() => remove(post, "post")}>
                {offersTopic ? t`Delete only this post` : t`Delete`}
              </MenuItem>
            )}
            {offersTopic && (
              <MenuItem icon={Trash2} danger run={() => remove(post, "topic").then(leave)}>
                {t`Delete topic`}
              </MenuItem>
            )}
          </>
        ))}
    </Menu>
  );
}

function EditHistory({ id }: { id: string }) {
  const query = useQuery({ query: Revisions, variables: { id } });
  return (
    <Dialog title={t`Edit history`}>
      <Loaded query={query}>
        {({ node }) =>
          node?.__typename === "Post" &&
          node.revisions.map(({ body, replacedAt, editor }) => (
            <section key={replacedAt} className="revision">
              <p className="meta">
                <Trans>
                  Until <PersonLink author={editor} /> edited it, <Time value={replacedAt} />
                </Trans>
              </p>
              <p className="plain" dir="auto">
                {body}
              </p>
            </section>
          ))
        }
      </Loaded>
    </Dialog>
  );
}

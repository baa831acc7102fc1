import { msg, t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import type { Message } from "@readmark/client";
import { Check, CheckCheck, Flag, Trash2 } from "lucide-react";
import { useState } from "react";
import { AuthorFields } from "../api/fragments";
import { graphql } from "../api/graphql";
import { useLiveQuery } from "../api/hooks";
import { useSession } from "../api/session";
import { Dialog, FormDialog, openDialog } from "../ui/Dialog";
import { TextField } from "../ui/Form";
import { Avatar, PersonLink } from "../ui/Person";
import { Prose } from "../ui/Prose";
import { Loaded } from "../ui/states";
import { Time } from "../ui/Time";
import { toast } from "../ui/toasts";
import { DeleteMessage } from "./sending";

const Receipts = graphql(
  `
    query Receipts($id: ID!) {
      node(id: $id) {
        __typename
        id
        ... on Message {
          receipts {
            deliveredAt
            readAt
            recipient {
              ...AuthorFields
            }
          }
        }
      }
    }
  `,
  [AuthorFields],
);
const Report = graphql(`
  mutation ReportMessage($input: ReportMessageInput!) {
    reportMessage(input: $input) {
      viewer {
        id
      }
    }
  }
`);

const STEPS = { SENT: msg`Sent`, DELIVERED: msg`Delivered`, READ: msg`Read` };

export function Bubble({ message, isGroup }: { message: Message; isGroup: boolean }) {
  const { mutate } = useSession();
  const [isUnfolded, setUnfolded] = useState(false);
  const { id, author, status, readerCount, viewerDidAuthor: isOwn } = message;
  const body = message.isDeleted ? (
    <p className="meta">{t`This message was deleted.`}</p>
  ) : (
    <Prose html={message.bodyHtml} />
  );
  const deleteDialog = (
    <FormDialog
      title={t`Delete this message`}
      submit={t`Delete`}
      danger
      onSubmit={() => mutate(DeleteMessage, { id })}
    >
      <p>{t`Its text is removed for everyone, for good.`}</p>
    </FormDialog>
  );
  return (
    <article
      className={isOwn ? "message own" : "message"}
      data-item={author.isIgnored && !isUnfolded ? undefined : id}
    >
      {!isOwn && <Avatar author={author} size="small" />}
      <div>
        <div className="bubble">
          {author.isIgnored ? (
            <details onToggle={({ newState }) => setUnfolded(newState === "open")}>
              <summary>{t`From someone you ignore`}</summary>
              {body}
            </details>
          ) : (
            body
          )}
        </div>
        <footer className="meta">
          {!isOwn && <PersonLink author={author} />}
          <Time value={message.createdAt} />
          {isOwn && (
            <button
              className="receipt"
              data-status={status}
              onClick={() => openDialog(<ReceiptList id={id} />)}
            >
              {status === "SENT" ? <Check /> : <CheckCheck />}
              {isGroup && readerCount ? t`Read by ${readerCount}` : t(STEPS[status])}
            </button>
          )}
          {isOwn && !message.isDeleted && (
            <button
              className="receipt"
              aria-label={t`Delete this message`}
              onClick={() => openDialog(deleteDialog)}
            >
              <Trash2 />
            </button>
          )}
          {!isOwn && !message.isDeleted && (
            <button
              className="receipt"
              aria-label={t`Report this message`}
              onClick={() => openDialog(<ReportDialog id={id} />)}
            >
              <Flag />
            </button>
          )}
        </footer>
      </div>
    </article>
  );
}

function ReportDialog({ id }: { id: string }) {
  const { mutate } = useSession();
  async function report(reason: string) {
    await mutate(Report, { input: { messageId: id, reason } });
    toast(t`Staff will look at this message.`);
  }
  return (
    <FormDialog
      title={t`Report this message`}
      submit={t`Report`}
      onSubmit={({ text }) => report(text("reason"))}
    >
      <p>{t`Staff will see this one message and who wrote it, but not the rest of the conversation.`}</p>
      <TextField label={t`Reason`} name="reason" required />
    </FormDialog>
  );
}

function ReceiptList({ id }: { id: string }) {
  const query = useLiveQuery(
    { query: Receipts, variables: { id } },
    (changes) => changes.conversations.length > 0,
  );
  return (
    <Dialog title={t`Who has it`}>
      <Loaded query={query}>
        {({ node }) => (
          <ul className="card rows">
            {node?.__typename === "Message" &&
              node.receipts.map(({ recipient, deliveredAt, readAt }) => (
                <li key={recipient.id}>
                  <Avatar author={recipient} size="small" />
                  <span className="row-main">
                    <PersonLink author={recipient} />
                  </span>
                  <span className="meta">
                    {readAt ? (
                      <Trans>
                        Read <Time value={readAt} />
                      </Trans>
                    ) : deliveredAt ? (
                      <Trans>
                        Delivered <Time value={deliveredAt} />
                      </Trans>
                    ) : (
                      t`Sent`
                    )}
                  </span>
                </li>
              ))}
          </ul>
        )}
      </Loaded>
      <p className="meta">{t`A read shows only for those who allow read receipts.`}</p>
    </Dialog>
  );
}

import { t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { Flag } from "lucide-react";
import { AuthorFields } from "../api/fragments";
import { graphql, type ResultOf } from "../api/graphql";
import { useSession } from "../api/session";
import { Action } from "../ui/Action";
import { FormDialog, openDialog } from "../ui/Dialog";
import { Avatar, PersonLink } from "../ui/Person";
import { Prose } from "../ui/Prose";
import { Rows } from "../ui/Rows";
import { Time } from "../ui/Time";
import { BanAuthorButton, Standing } from "./personTools";

export const ReportedMessage = graphql(
  `
    fragment ReportedMessage on MessageReport {
      id
      reason
      createdAt
      bodyHtml
      sentAt
      author {
        ...AuthorFields
        ...Standing
      }
      reporter {
        ...AuthorFields
      }
    }
  `,
  [AuthorFields, Standing],
);
const Resolve = graphql(`
  mutation ResolveMessageReport($input: ResolveMessageReportInput!) {
    resolveMessageReport(input: $input) {
      deletedId
    }
  }
`);

export function MessageReports({ reports }: { reports: ResultOf<typeof ReportedMessage>[] }) {
  const { mutate, refetchAll } = useSession();
  const resolve = (reportId: string, deleteMessage: boolean) =>
    mutate(Resolve, { input: { reportId, deleteMessage } }).finally(refetchAll);
  const deleteDialog = (id: string) => (
    <FormDialog
      title={t`Delete this message`}
      submit={t`Delete`}
      danger
      onSubmit={() => resolve(id, true)}
    >
      <p>{t`Its text is removed for everyone, for good.`}</p>
    </FormDialog>
  );
  return (
    <Rows items={reports}>
      {({ id, author, sentAt, bodyHtml, reporter, reason, createdAt }) => (
        <li key={id} className="excerpt">
          <Avatar author={author} />
          <div className="row-main">
            <p className="meta">
              <Trans>
                <PersonLink author={author} /> wrote privately
              </Trans>{" "}
              · <Time value={sentAt} />
            </p>
            <Prose html={bodyHtml} />
            <p className="notice plain">
              <Flag /> <PersonLink author={reporter} />, <Time value={createdAt} />:{" "}
              <bdi>{reason}</bdi>
            </p>
            <div className="actions">
              <Action run={() => resolve(id, false)}>{t`Keep the message`}</Action>
              <Action className="button danger" run={() => openDialog(deleteDialog(id))}>
                {t`Delete the message`}
              </Action>
              <BanAuthorButton author={author} />
            </div>
          </div>
        </li>
      )}
    </Rows>
  );
}

import { t } from "@lingui/core/macro";
import { CheckCheck, LogOut, UserPlus } from "lucide-react";
import { Fragment } from "react";
import { useLocation } from "wouter";
import { MemberPicker, usePickedMembers } from "../accounts/MemberPicker";
import { graphql } from "../api/graphql";
import { useViewer } from "../api/hooks";
import { readmark } from "../api/readmark";
import { useSession } from "../api/session";
import { useVisitKey } from "../shell/visits";
import { Dialog, FormDialog, openDialog } from "../ui/Dialog";
import type { Values } from "../ui/Form";
import { Menu, MenuItem } from "../ui/Menu";
import { Page } from "../ui/Page";
import { PersonLink } from "../ui/Person";
import { Followed, Missing } from "../ui/states";
import { Messages } from "./Messages";
import { inboxTrail, titleOf } from "./participants";
import { ReceiptsSetting } from "./ReceiptsSetting";

const Add = graphql(`
  mutation AddParticipant($input: AddParticipantInput!) {
    addParticipant(input: $input) {
      conversation {
        id
      }
    }
  }
`);
const Leave = graphql(`
  mutation Leave($id: ID!) {
    leaveConversation(input: { conversationId: $id }) {
      viewer {
        id
      }
    }
  }
`);

export function ConversationPage({ id }: { id: string }) {
  const me = useViewer().author?.id;
  const store = readmark.conversation(id, { key: useVisitKey() });
  return (
    <Followed store={store} missing={<Missing what="conversation" />}>
      {(data) => (
        <Page
          title={titleOf(data.conversation, me)}
          trail={inboxTrail()}
          subtitle={data.conversation.participants.map((author, index) => (
            <Fragment key={author.id}>
              {index > 0 && ", "}
              <PersonLink author={author} />
            </Fragment>
          ))}
          actions={<Actions id={id} />}
        >
          <Messages store={store} data={data} />
        </Page>
      )}
    </Followed>
  );
}

function Actions({ id }: { id: string }) {
  const { mutate } = useSession();
  const [, navigate] = useLocation();
  const pickedMembers = usePickedMembers();

  async function add(values: Values) {
    for (const authorId of await pickedMembers(values))
      await mutate(Add, { input: { conversationId: id, authorId } });
  }
  const addDialog = (
    <FormDialog title={t`Add members`} submit={t`Add`} onSubmit={add}>
      <MemberPicker label={t`Members`} hint={t`They will see messages from now on.`} />
    </FormDialog>
  );
  const leaveDialog = (
    <FormDialog
      title={t`Leave this conversation`}
      submit={t`Leave`}
      danger
      onSubmit={() => mutate(Leave, { id }).then(() => navigate("/messages"))}
    >
      <p>{t`You will no longer be able to read it. What you wrote stays for the others.`}</p>
    </FormDialog>
  );
  const receiptsDialog = (
    <Dialog title={t`Read receipts`}>
      <ReceiptsSetting />
    </Dialog>
  );

  return (
    <Menu label={t`Conversation actions`} className="button icon">
      <MenuItem icon={UserPlus} run={() => openDialog(addDialog)}>
        {t`Add members`}
      </MenuItem>
      <MenuItem icon={CheckCheck} run={() => openDialog(receiptsDialog)}>
        {t`Read receipts`}
      </MenuItem>
      <MenuItem icon={LogOut} danger run={() => openDialog(leaveDialog)}>
        {t`Leave`}
      </MenuItem>
    </Menu>
  );
}

import { CheckCheck, LogOut, UserPlus } from "lucide-react";
import { Fragment } from "react";
import { useLocation } from "wouter";
import { MemberPicker, usePickedMembers } from "../accounts/MemberPicker";
import { AuthorFields } from "../api/fragments";
import { graphql } from "../api/graphql";
import { useLiveQuery, useViewer } from "../api/hooks";
import { useSession } from "../api/session";
import { Dialog, FormDialog, openDialog } from "../ui/Dialog";
import type { Values } from "../ui/Form";
import { Menu, MenuItem } from "../ui/Menu";
import { Page } from "../ui/Page";
import { PersonLink } from "../ui/Person";
import { Loaded, Missing } from "../ui/states";
import { Messages } from "./Messages";
import { INBOX_TRAIL, titleOf } from "./participants";
import { ReceiptsSetting } from "./ReceiptsSetting";

const People = graphql(
  `
    fragment People on Conversation {
      id
      participants {
        ...AuthorFields
      }
    }
  `,
  [AuthorFields],
);
const Conversation = graphql(
  `
    query Conversation($id: ID!) {
      conversation(id: $id) {
        ...People
        unreadCount
      }
    }
  `,
  [People],
);
const Add = graphql(
  `
    mutation AddParticipant($input: AddParticipantInput!) {
      addParticipant(input: $input) {
        conversation {
          ...People
        }
      }
    }
  `,
  [People],
);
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
  const query = useLiveQuery(
    { query: Conversation, variables: { id } },
    (changes) =>
      changes.goneConversationIds.includes(id) ||
      changes.conversations.some((one) => one.id === id),
  );
  return (
    <Loaded query={query}>
      {({ conversation }) =>
        conversation ? (
          <Page
            title={titleOf(conversation.participants, me)}
            trail={INBOX_TRAIL}
            subtitle={conversation.participants.map((author, index) => (
              <Fragment key={author.id}>
                {index > 0 && ", "}
                <PersonLink author={author} />
              </Fragment>
            ))}
            actions={<Actions id={id} />}
          >
            <Messages id={id} isGroup={conversation.participants.length > 2} />
          </Page>
        ) : (
          <Missing what="conversation" />
        )
      }
    </Loaded>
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
    <FormDialog title="Add members" submit="Add" onSubmit={add}>
      <MemberPicker label="Members" hint="They will see messages from now on." />
    </FormDialog>
  );
  const leaveDialog = (
    <FormDialog
      title="Leave this conversation"
      submit="Leave"
      danger
      onSubmit={() => mutate(Leave, { id }).then(() => navigate("/messages"))}
    >
      <p>You will no longer be able to read it. What you wrote stays for the others.</p>
    </FormDialog>
  );
  const receiptsDialog = (
    <Dialog title="Read receipts">
      <ReceiptsSetting />
    </Dialog>
  );

  return (
    <Menu label="Conversation actions" className="button icon">
      <MenuItem icon={UserPlus} run={() => openDialog(addDialog)}>
        Add members
      </MenuItem>
      <MenuItem icon={CheckCheck} run={() => openDialog(receiptsDialog)}>
        Read receipts
      </MenuItem>
      <MenuItem icon={LogOut} danger run={() => openDialog(leaveDialog)}>
        Leave
      </MenuItem>
    </Menu>
  );
}

import { useLocation, useSearchParams } from "wouter";
import { MemberPicker, usePickedMembers } from "../accounts/MemberPicker";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { Form, type Values } from "../ui/Form";
import { Page } from "../ui/Page";
import { paths } from "../ui/paths";
import { useDraft } from "../writing/drafts";
import { Editor } from "../writing/Editor";
import { INBOX_TRAIL } from "./participants";

const Start = graphql(`
  mutation StartConversation($input: StartConversationInput!) {
    startConversation(input: $input) {
      message {
        id
        conversation {
          id
        }
      }
    }
  }
`);

export function NewConversation() {
  const { mutate } = useSession();
  const [, navigate] = useLocation();
  const [params] = useSearchParams();
  const pickedMembers = usePickedMembers();
  const draft = useDraft("new-conversation");

  async function start(values: Values) {
    const input = {
      authorIds: await pickedMembers(values),
      body: draft.body,
      clientKey: draft.clientKey,
    };
    const { startConversation } = await mutate(Start, { input });
    draft.clear();
    navigate(paths.conversation(startConversation.message.conversation.id), { replace: true });
  }

  return (
    <Page title="New message" trail={INBOX_TRAIL}>
      <Form
        className="card padded"
        submit="Send"
        onSubmit={start}
        aside={draft.exists && "Draft saved"}
      >
        <MemberPicker label="To" initial={params.getAll("to")} />
        <Editor label="Your message" draft={draft} />
      </Form>
    </Page>
  );
}

import { KeyRound, MailCheck } from "lucide-react";
import { useState } from "react";
import { useQuery } from "urql";
import { useLocation } from "wouter";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { Field, Form, type Values } from "../ui/Form";
import { Page } from "../ui/Page";
import { Empty, Loaded } from "../ui/states";
import { toast } from "../ui/toasts";
import { NewPassword } from "./passwords";

const CanMail = graphql(`
  query CanMail {
    viewer {
      id
      canReceiveMail
    }
  }
`);
const RequestReset = graphql(`
  mutation RequestReset($email: String!) {
    requestPasswordReset(input: { email: $email }) {
      viewer {
        id
      }
    }
  }
`);
const Reset = graphql(`
  mutation ResetPassword($input: ResetPasswordInput!) {
    resetPassword(input: $input) {
      viewer {
        id
      }
    }
  }
`);
const Confirm = graphql(`
  mutation ConfirmEmail($token: String!) {
    confirmEmail(input: { token: $token }) {
      viewer {
        id
        isEmailConfirmed
      }
    }
  }
`);

/** It is in the fragment, which a browser sends to no server and no log. */
const mailedToken = () => new URLSearchParams(location.hash.slice(1)).get("token") ?? "";

export function ForgotPasswordPage() {
  const { mutate } = useSession();
  const query = useQuery({ query: CanMail });
  const [isSent, setSent] = useState(false);
  async function request({ text }: Values) {
    await mutate(RequestReset, { email: text("email") });
    setSent(true);
  }
  return (
    <Page title="Forgot your password?" narrow>
      <Loaded query={query}>
        {({ viewer }) =>
          !viewer.canReceiveMail ? (
            <Empty icon={KeyRound} title="Ask an admin">
              <p>
                This forum sends no mail. An admin can give you a link that sets a new password.
              </p>
            </Empty>
          ) : isSent ? (
            <Empty icon={MailCheck} title="Check your mail">
              <p role="status">If a member has confirmed that address, a link is on its way.</p>
            </Empty>
          ) : (
            <Form className="card padded" submit="Send me a link" onSubmit={request}>
              <Field label="E-mail address" name="email" type="email" required autoFocus />
            </Form>
          )
        }
      </Loaded>
    </Page>
  );
}

export function ResetPasswordPage() {
  const { mutate, changeCredential } = useSession();
  const [, navigate] = useLocation();
  async function reset({ text }: Values) {
    await changeCredential(() =>
      mutate(Reset, { input: { token: mailedToken(), password: text("password") } }),
    );
    navigate("/", { replace: true });
    toast("Your password is changed, and you are logged in.");
  }
  return (
    <Page title="Choose a new password" narrow>
      <Form className="card padded" submit="Set password" onSubmit={reset}>
        <NewPassword label="New password" name="password" />
      </Form>
    </Page>
  );
}

export function ConfirmEmailPage() {
  const { mutate } = useSession();
  const [, navigate] = useLocation();
  async function confirm() {
    await mutate(Confirm, { token: mailedToken() });
    navigate("/", { replace: true });
    toast("Your address is confirmed.");
  }
  return (
    <Page title="Confirm your address" narrow>
      <Form className="card padded" submit="Confirm" onSubmit={confirm}>
        <p>Once it is confirmed, you can use this address to reset your password.</p>
      </Form>
    </Page>
  );
}

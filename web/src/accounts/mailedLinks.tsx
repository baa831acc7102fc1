import { t } from "@lingui/core/macro";
import { KeyRound, MailCheck, Unlink } from "lucide-react";
import { useState } from "react";
import { useQuery } from "urql";
import { Link, useLocation } from "wouter";
import { useLocationProperty } from "wouter/use-browser-location";
import { reasonOf } from "../api/errors";
import { graphql } from "../api/graphql";
import { useSession } from "../api/session";
import { Field, Form, type Values } from "../ui/Form";
import { Page } from "../ui/Page";
import { Empty, Loaded } from "../ui/states";
import { toast } from "../ui/toasts";
import { randomKey } from "../writing/drafts";
import { NewPassword } from "./passwords";

export const CanMail = graphql(`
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
const ResetLink = graphql(`
  query ResetLink($token: String!) {
    resetLinkWorks(token: $token)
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
  mutation ConfirmEmail($input: ConfirmEmailInput!) {
    confirmEmail(input: $input) {
      viewer {
        id
        email
        isEmailConfirmed
        pendingEmail
      }
    }
  }
`);

export function ForgotPasswordPage() {
  const { mutate } = useSession();
  const query = useQuery({ query: CanMail });
  const [isSent, setSent] = useState(false);
  async function request({ text }: Values) {
    await mutate(RequestReset, { email: text("email") });
    setSent(true);
  }
  return (
    <Page title={t`Forgot your password?`} narrow>
      <Loaded query={query}>
        {({ viewer }) =>
          !viewer.canReceiveMail ? (
            <Empty icon={KeyRound} title={t`Ask an admin`}>
              <p>
                {t`This forum sends no mail. An admin can give you a link that sets a new password.`}
              </p>
            </Empty>
          ) : isSent ? (
            <Empty icon={MailCheck} title={t`Check your mail`}>
              <p role="status">{t`If a member has confirmed that address, a link is on its way.`}</p>
              <p>
                {t`None goes to an address that was never confirmed. If none comes, ask an admin for one.`}
              </p>
            </Empty>
          ) : (
            <Form className="card padded" submit={t`Send me a link`} onSubmit={request}>
              <Field label={t`E-mail address`} name="email" type="email" required autoFocus />
            </Form>
          )
        }
      </Loaded>
    </Page>
  );
}

export function EndedLink({ href, children }: { href: string; children: string }) {
  return (
    <Empty icon={Unlink} title={t`This link does not work`}>
      <p role="alert">{t`It was used, has expired or is cut short.`}</p>
      <Link className="button primary" href={href}>
        {children}
      </Link>
    </Empty>
  );
}

/** It is in the fragment, which a browser sends to no server and no log. */
function useMailedToken() {
  const token =
    new URLSearchParams(useLocationProperty(() => location.hash).slice(1)).get("token") ?? "";
  // With it, the link works again where the answer was lost.
  const [clientKey] = useState(randomKey);
  const [refused, setRefused] = useState<string>();
  function noteEnd(error: unknown) {
    if (reasonOf(error) !== "LINK_ENDED") throw error;
    setRefused(token);
  }
  return { token, clientKey, hasEnded: refused === token, noteEnd };
}

export function ResetPasswordPage() {
  const { mutate, changeCredential } = useSession();
  const [, navigate] = useLocation();
  const { token, clientKey, hasEnded, noteEnd } = useMailedToken();
  const query = useQuery({ query: ResetLink, variables: { token } });
  async function reset({ text }: Values) {
    await changeCredential(() =>
      mutate(Reset, { input: { token, clientKey, password: text("password") } }),
    );
    navigate("/", { replace: true });
    toast(t`Your password is changed, and you are logged in.`);
  }
  return (
    <Page title={t`Choose a new password`} narrow>
      <Loaded query={query}>
        {({ resetLinkWorks }) =>
          resetLinkWorks && !hasEnded ? (
            <Form
              className="card padded"
              submit={t`Set password`}
              onSubmit={(values) => reset(values).catch(noteEnd)}
            >
              <NewPassword label={t`New password`} name="password" />
            </Form>
          ) : (
            <EndedLink href="/forgot-password">{t`Get a new link`}</EndedLink>
          )
        }
      </Loaded>
    </Page>
  );
}

export function ConfirmEmailPage() {
  const { mutate } = useSession();
  const [, navigate] = useLocation();
  const { token, clientKey, hasEnded, noteEnd } = useMailedToken();
  async function confirm() {
    await mutate(Confirm, { input: { token, clientKey } });
    navigate("/", { replace: true });
    toast(t`Your address is confirmed.`);
  }
  return (
    <Page title={t`Confirm your address`} narrow>
      {hasEnded ? (
        <EndedLink href="/settings/account">{t`Check your address in Settings`}</EndedLink>
      ) : (
        <Form className="card padded" submit={t`Confirm`} onSubmit={() => confirm().catch(noteEnd)}>
          <p>
            {t`Once it is confirmed, this address can reset your password, and gets the mail that you choose in Settings.`}
          </p>
        </Form>
      )}
    </Page>
  );
}

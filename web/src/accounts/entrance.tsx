import { t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { useQuery } from "urql";
import { Link, Redirect, useSearchParams } from "wouter";
import { useLocationProperty } from "wouter/use-browser-location";
import { graphql } from "../api/graphql";
import { useViewer } from "../api/hooks";
import { useSession } from "../api/session";
import { Field, Form, type Values } from "../ui/Form";
import { Page } from "../ui/Page";
import { paths } from "../ui/paths";
import { toast } from "../ui/toasts";
import { CanMail } from "./mailedLinks";
import { NewPassword, PresentPassword } from "./passwords";
import { takesAnyone } from "./registration";
import { OtherWaysIn } from "./signOn";

const LogIn = graphql(`
  mutation LogIn($input: LogInInput!) {
    logIn(input: $input) {
      viewer {
        id
      }
    }
  }
`);
const Register = graphql(`
  mutation Register($input: RegisterInput!) {
    register(input: $input) {
      viewer {
        id
      }
    }
  }
`);

/** Back to where the visitor came from, if that is on this site. */
function Onward() {
  const next = useSearchParams()[0].get("next") ?? "";
  return <Redirect to={paths.own(next)} replace />;
}

export function LogInPage() {
  const { mutate, changeCredential } = useSession();
  const logIn = ({ text }: Values) =>
    changeCredential(() =>
      mutate(LogIn, { input: { name: text("name"), password: text("password") } }),
    );
  const { isMember, site } = useViewer();
  if (isMember) return <Onward />;
  return (
    <Page
      title={t({ message: "Log in", context: "a page's title" })}
      subtitle={t`What you have just read as a guest stays read.`}
      narrow
    >
      <OtherWaysIn />
      <Form
        className="card padded"
        submit={t`Log in`}
        onSubmit={logIn}
        aside={<Link href="/forgot-password">{t`Forgot your password?`}</Link>}
      >
        <Field
          label={t`Name`}
          name="name"
          required
          autoFocus
          autoComplete="username"
          hint={t`Or your confirmed e-mail address.`}
        />
        <PresentPassword />
      </Form>
      {takesAnyone(site) && (
        <p className="meta">
          <Trans>
            No account yet? <Link href={paths.logIn("register")}>Register</Link>
          </Trans>
        </p>
      )}
    </Page>
  );
}

function NoRegistration({ isClosed }: { isClosed: boolean }) {
  return (
    <Page title={t`Register`} narrow>
      <OtherWaysIn />
      <p className="notice">
        {isClosed
          ? t`Registration is closed.`
          : t`Registering here takes an invitation link. Ask an admin for one.`}{" "}
        <Trans>
          If you have an account, <Link href={paths.logIn()}>log in</Link>.
        </Trans>
      </p>
    </Page>
  );
}

export function RegisterPage() {
  const { mutate, changeCredential } = useSession();
  const { isMember, author, site } = useViewer();
  const invitation = useLocationProperty(() =>
    new URLSearchParams(location.hash.slice(1)).get("invitation"),
  );
  const needsAddress = site.registration === "CONFIRMED_ADDRESS";
  const canMail = useQuery({ query: CanMail })[0].data?.viewer.canReceiveMail ?? true;
  async function register({ text }: Values) {
    const input = {
      name: text("name"),
      password: text("password"),
      email: text("email") || null,
      invitation,
    };
    await changeCredential(() => mutate(Register, { input }));
    if (input.email && canMail)
      toast(t`Confirm your address with the link mailed to ${input.email}.`);
  }
  if (isMember) return <Onward />;
  if (site.registration === "CLOSED" || (site.registration === "INVITATION" && !invitation))
    return <NoRegistration isClosed={site.registration === "CLOSED"} />;
  return (
    <Page
      title={t`Register`}
      subtitle={t`Keep your place on all your devices. What you have read and written as a guest comes with you.`}
      narrow
    >
      <OtherWaysIn />
      <Form
        className="card padded"
        submit={t({ message: "Register", context: "the button that sends the form" })}
        onSubmit={register}
        aside={
          site.hasRules && (
            <a href="/rules" target="_blank">
              {t`Read the rules`}
            </a>
          )
        }
      >
        <Field
          label={t`Name`}
          name="name"
          required
          autoFocus
          maxLength={40}
          autoComplete="username"
          defaultValue={author?.name}
        />
        <NewPassword label={t`Password`} name="password" />
        <Field
          label={t`E-mail address`}
          name="email"
          type="email"
          required={needsAddress}
          autoComplete="email"
          hint={
            needsAddress
              ? t`You can write once you have confirmed it with the link that is mailed to you.`
              : canMail
                ? t`Optional. It gets your unread notifications and can reset a forgotten password, once you have confirmed it with the link that is mailed to you.`
                : t`Optional. This forum sends no mail, so ask an admin if you forget your password.`
          }
        />
      </Form>
      <p className="meta">
        <Trans>
          Already a member? <Link href={paths.logIn()}>Log in</Link>
        </Trans>
      </p>
    </Page>
  );
}

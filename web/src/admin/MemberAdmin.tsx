import { t } from "@lingui/core/macro";
import { Trans } from "@lingui/react/macro";
import { Users } from "lucide-react";
import { useQuery } from "urql";
import { useSearchParams } from "wouter";
import { AuthorFields, PageFields } from "../api/fragments";
import { graphql } from "../api/graphql";
import {
  AddressOf,
  PersonTools,
  Standing,
  StandingBadges,
  usePowers,
} from "../moderation/personTools";
import { Checkbox, Field, Form, SelectField, type Values } from "../ui/Form";
import { Menu } from "../ui/Menu";
import { PagedList } from "../ui/PagedList";
import { useAfter } from "../ui/Pager";
import { Avatar, PersonLink } from "../ui/Person";
import { Empty, Loaded } from "../ui/states";
import { Time } from "../ui/Time";
import { groupName } from "./groupWords";

const Members = graphql(
  `
    query Members($after: String, $search: String!, $group: String!, $banned: Boolean!) {
      memberList(after: $after, search: $search, group: $group, banned: $banned) {
        nodes {
          ...AuthorFields
          ...Standing
          joinedAt
        }
        pageInfo {
          ...PageFields
        }
      }
      groups {
        name
        isBuiltIn
      }
    }
  `,
  [AuthorFields, Standing, PageFields],
);

export function MemberAdmin() {
  const [params, setParams] = useSearchParams();
  const [search, group, banned] = [
    params.get("search") ?? "",
    params.get("group") ?? "",
    !!params.get("banned"),
  ];
  const query = useQuery({
    query: Members,
    variables: { after: useAfter(), search, group, banned },
  });
  const powersOver = usePowers();
  const filter = ({ text }: Values) =>
    setParams({ search: text("search"), group: text("group"), banned: text("banned") });
  return (
    <Loaded query={query}>
      {({ memberList, groups }) => (
        <>
          <Form className="inline" submit={t`Filter`} onSubmit={filter}>
            <Field
              label={t`Name`}
              name="search"
              type="search"
              maxLength={40}
              defaultValue={search}
            />
            <SelectField label={t`Group`} name="group" defaultValue={group}>
              <option value="">{t`Any`}</option>
              {groups
                .filter(({ name, isBuiltIn }) => !isBuiltIn || name === "staff")
                .map(({ name }) => (
                  <option key={name} value={name}>
                    {groupName(name)}
                  </option>
                ))}
            </SelectField>
            <Checkbox
              label={t({ message: "Banned", context: "a filter for members" })}
              name="banned"
              defaultChecked={banned}
            />
          </Form>
          <PagedList page={memberList} empty={<Empty icon={Users} title={t`Nobody matches`} />}>
            {(author) => (
              <li key={author.id}>
                <Avatar author={author} />
                <div className="row-main">
                  <h2 className="row-title">
                    <PersonLink author={author} /> <StandingBadges author={author} />
                  </h2>
                  {author.joinedAt && (
                    <p className="meta">
                      <Trans>
                        Joined <Time value={author.joinedAt} />
                      </Trans>
                      <AddressOf author={author} />
                    </p>
                  )}
                </div>
                {Object.values(powersOver(author)).includes(true) && (
                  <Menu label={t`Actions for ${author.name}`}>
                    <PersonTools author={author} />
                  </Menu>
                )}
              </li>
            )}
          </PagedList>
        </>
      )}
    </Loaded>
  );
}

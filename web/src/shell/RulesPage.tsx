import { t } from "@lingui/core/macro";
import { useQuery } from "urql";
import { graphql } from "../api/graphql";
import { Page } from "../ui/Page";
import { Prose } from "../ui/Prose";
import { Loaded, Missing } from "../ui/states";

const Rules = graphql(`
  query Rules {
    site {
      rulesHtml
    }
  }
`);

export function RulesPage() {
  return (
    <Page title={t`Rules`}>
      <Loaded query={useQuery({ query: Rules })}>
        {({ site }) =>
          site.rulesHtml ? (
            <div className="card padded">
              <Prose html={site.rulesHtml} />
            </div>
          ) : (
            <Missing what="page" />
          )
        }
      </Loaded>
    </Page>
  );
}

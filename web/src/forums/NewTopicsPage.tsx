import { t } from "@lingui/core/macro";
import { CheckCheck } from "lucide-react";
import { Redirect } from "wouter";
import { readmark } from "../api/readmark";
import { useStore } from "../api/store";
import { MarkAllRead } from "../reading/MarkAllRead";
import { Page } from "../ui/Page";
import { PAGE_SIZE, Pager, useAfter } from "../ui/Pager";
import { Empty, Followed, Loading } from "../ui/states";
import { TopicList } from "./TopicList";

export function NewTopicsPage() {
  const after = useAfter();
  const list = readmark.newTopics({ pageSize: PAGE_SIZE, after });
  const { data } = useStore(list);
  // This page has been read, but the ones before it may not be.
  if (after && data && !data.nodes.length && !data.pageInfo.hasNextPage)
    return <Redirect to="/new" replace />;
  return (
    <Page
      title={t`New for you`}
      subtitle={t`Topics with posts that you have not read. In a fresh one, the first post is among them.`}
      actions={!!data?.nodes.length && <MarkAllRead token={data.readAllToken} />}
    >
      <Followed store={list}>
        {(newTopics) => (
          <>
            {newTopics.nodes.length ? (
              <TopicList topics={newTopics.nodes} showForum />
            ) : newTopics.pageInfo.hasNextPage ? (
              <Loading />
            ) : (
              <Empty icon={CheckCheck} title={t`You are up to date`}>
                <p>{t`New posts appear here as they are written. There is no need to reload.`}</p>
              </Empty>
            )}
            <Pager pageInfo={newTopics.pageInfo} />
          </>
        )}
      </Followed>
    </Page>
  );
}

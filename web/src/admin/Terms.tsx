import { t } from "@lingui/core/macro";

const terms = () => [
  [
    t`Read marker`,
    t`The record of what one visitor has read. Every member has one, and so has a guest who has read or written something.`,
  ],
  [
    t`Cursor`,
    t`How far one visitor has read in one topic. Their number should level off, since old ones are folded into the markers.`,
  ],
  [t`Flag`, t`A “new” or “fresh” badge, with its count.`],
  [
    t`Computation`,
    t`One request to the database that works out flags, for any number of topics and visitors.`,
  ],
  [t`99th percentile`, t`The time within which 99 of 100 computations finish.`],
  [t`Cache hit`, t`A forum's count of new topics was known already, so nothing was computed.`],
  [t`Cache update`, t`Only the topics that had changed were computed again.`],
  [
    t`Pruning`,
    t`The job that removes idle guests' markers, and cursors, sessions, notifications and changes that have outlived their time.`,
  ],
  [t`Compaction`, t`The job that folds cursors into their marker where all before them is read.`],
];

export const Terms = () => (
  <section className="card padded stack" id="terms">
    <h2>{t`What the terms mean`}</h2>
    <dl className="terms">
      {terms().map(([term, meaning]) => (
        <div key={term}>
          <dt>{term}</dt>
          <dd className="meta">{meaning}</dd>
        </div>
      ))}
    </dl>
  </section>
);

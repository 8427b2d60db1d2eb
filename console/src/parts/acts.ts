import { graphql } from "../gql";

/** The direct acts that take only a reason. */
export const ACTS = {
  FORCE_READY: {
    label: "Override to ready",
    about: "It becomes READY as it is, until it is reprocessed.",
    mutation: graphql(`mutation ForceReady($id: ID!, $reason: String!) {
      act: forceReady(id: $id, reason: $reason) { errors { message } }
    }`),
  },
  RETRY: {
    label: "Retry",
    about: "It goes on from where it failed or, after a rollback, returns to its earlier state.",
    mutation: graphql(`mutation Retry($id: ID!, $reason: String!) {
      act: retry(id: $id, reason: $reason) { errors { message } }
    }`),
  },
  CANCEL: {
    label: "Cancel",
    about: "Its work stops. What is finished stays.",
    mutation: graphql(`mutation Cancel($id: ID!, $reason: String!) {
      act: cancel(id: $id, reason: $reason) { errors { message } }
    }`),
  },
  PAUSE: {
    label: "Pause",
    about: "Calls that are under way finish.",
    mutation: graphql(`mutation PauseGraph($id: ID!, $reason: String!) {
      act: pauseGraph(id: $id, reason: $reason) { errors { message } }
    }`),
  },
  RESUME: {
    label: "Resume",
    about: "The run goes on from where it was.",
    mutation: graphql(`mutation ResumeGraph($id: ID!, $reason: String!) {
      act: resumeGraph(id: $id, reason: $reason) { errors { message } }
    }`),
  },
  REPROCESS: {
    label: "Reprocess",
    about: "It leaves search until that ends. If that fails, the present results come back.",
    mutation: graphql(`mutation Reprocess($id: ID!, $reason: String!) {
      act: reprocess(id: $id, reason: $reason) { errors { message } }
    }`),
  },
  EXTEND: {
    label: "Extend deadline",
    about: "It gets as long again as it had at first.",
    mutation: graphql(`mutation ExtendReprocessing($id: ID!, $reason: String!) {
      act: extendReprocessing(id: $id, reason: $reason) { errors { message } }
    }`),
  },
  ABORT: {
    label: "Abort reprocessing",
    about: "It becomes FAILED, with its earlier results back in place.",
    mutation: graphql(`mutation AbortReprocessing($id: ID!, $reason: String!) {
      act: abortReprocessing(id: $id, reason: $reason) { errors { message } }
    }`),
  },
  IGNORE: {
    label: "Ignore",
    about: "It is left out of the evidence, and can be brought back.",
    mutation: graphql(`mutation IgnoreImage($id: ID!, $reason: String!) {
      act: ignoreImage(id: $id, reason: $reason) { errors { message } }
    }`),
  },
  RESTORE: {
    label: "Bring back",
    about: "It is checked and described again.",
    mutation: graphql(`mutation RestoreImage($id: ID!, $reason: String!) {
      act: restoreImage(id: $id, reason: $reason) { errors { message } }
    }`),
  },
  UNLINK: {
    label: "Unlink",
    about: "It is parted from its diagram for good, and gets its own.",
    mutation: graphql(`mutation UnlinkImage($id: ID!, $reason: String!) {
      act: unlinkImage(id: $id, reason: $reason) { errors { message } }
    }`),
  },
  PROMOTE: {
    label: "Make canonical",
    about: "It stands for its diagram from now on.",
    mutation: graphql(`mutation PromoteImage($id: ID!, $reason: String!) {
      act: promoteImage(id: $id, reason: $reason) { errors { message } }
    }`),
  },
};

import { graphql } from "../gql";

/**
 * The actions that need only a reason, each with its button's label, its dialog's explanation and its
 * mutation.
 */
export const SIMPLE_ACTIONS = {
  FORCE_READY: {
    label: "Mark as ready",
    about: "The document counts as ready despite its unfinished figures or pages, until it is reprocessed.",
    mutation: graphql(`mutation ForceReady($id: ID!, $reason: String!) {
      result: forceReady(id: $id, reason: $reason) { errors { message } }
    }`),
  },
  RETRY: {
    label: "Retry",
    about:
      "Processing resumes at the step that failed. If a reprocessing failed, the item returns to its earlier state.",
    mutation: graphql(`mutation Retry($id: ID!, $reason: String!) {
      result: retry(id: $id, reason: $reason) { errors { message } }
    }`),
  },
  CANCEL: {
    label: "Cancel",
    about: "Processing stops. The results so far are kept.",
    mutation: graphql(`mutation Cancel($id: ID!, $reason: String!) {
      result: cancel(id: $id, reason: $reason) { errors { message } }
    }`),
  },
  PAUSE: {
    label: "Pause",
    about: "Building the graph pauses. Model calls that have already started will finish.",
    mutation: graphql(`mutation PauseGraph($id: ID!, $reason: String!) {
      result: pauseGraph(id: $id, reason: $reason) { errors { message } }
    }`),
  },
  RESUME: {
    label: "Resume",
    about: "Building the graph continues from where it paused.",
    mutation: graphql(`mutation ResumeGraph($id: ID!, $reason: String!) {
      result: resumeGraph(id: $id, reason: $reason) { errors { message } }
    }`),
  },
  REPROCESS: {
    label: "Reprocess",
    about:
      "The item is processed again, and is left out of search meanwhile. If that fails, the current results are restored.",
    mutation: graphql(`mutation Reprocess($id: ID!, $reason: String!) {
      result: reprocess(id: $id, reason: $reason) { errors { message } }
    }`),
  },
  EXTEND: {
    label: "Extend deadline",
    about: "The reprocessing gets as much time again as it was first given.",
    mutation: graphql(`mutation ExtendReprocessing($id: ID!, $reason: String!) {
      result: extendReprocessing(id: $id, reason: $reason) { errors { message } }
    }`),
  },
  ABORT: {
    label: "Abort reprocessing",
    about:
      "Reprocessing stops and the earlier results are restored. The item shows as Failed until you retry it.",
    mutation: graphql(`mutation AbortReprocessing($id: ID!, $reason: String!) {
      result: abortReprocessing(id: $id, reason: $reason) { errors { message } }
    }`),
  },
  IGNORE: {
    label: "Ignore",
    about: "The figure is left out of the evidence. You can restore it later.",
    mutation: graphql(`mutation IgnoreImage($id: ID!, $reason: String!) {
      result: ignoreImage(id: $id, reason: $reason) { errors { message } }
    }`),
  },
  RESTORE: {
    label: "Restore",
    about: "The figure returns to the evidence, and is checked for duplicates and described again.",
    mutation: graphql(`mutation RestoreImage($id: ID!, $reason: String!) {
      result: restoreImage(id: $id, reason: $reason) { errors { message } }
    }`),
  },
  UNLINK: {
    label: "Not a duplicate",
    about: "The figure is permanently separated from this diagram, and is treated as a different drawing.",
    mutation: graphql(`mutation UnlinkImage($id: ID!, $reason: String!) {
      result: unlinkImage(id: $id, reason: $reason) { errors { message } }
    }`),
  },
  PROMOTE: {
    label: "Make primary copy",
    about: "This copy of the figure will represent the diagram wherever it is shown.",
    mutation: graphql(`mutation PromoteImage($id: ID!, $reason: String!) {
      result: promoteImage(id: $id, reason: $reason) { errors { message } }
    }`),
  },
};

// A profile without the interpreter's own frames, by the rule of pd-grep --language.
/* exported withLanguageOnly */

/**
 * Where the native work below the language's last frame starts; `start` if there is no such frame.
 * @param {Profile} profile @param {number} start @param {number} end a stack's part of the frames
 */
function nativeWorkStart({ frames, kinds, names }, start, end) {
  let at = end;
  while (at > start && kinds[frames[at - 1]] !== "j") at--;
  if (at === start || at === end || !/(^|`)_PyEval_EvalFrameDefault/.test(names[frames[at]]))
    return at;
  do at++;
  while (at < end && kinds[frames[at]] === "i");
  return at;
}

/** @param {Profile} profile @returns {Profile} */
function withLanguageOnly(profile) {
  const stays = profile.names.map(
    (text, name) => profile.kinds[name] === "j" || text === "[truncated]" || text === "[gap]",
  );
  const frames = new Uint32Array(profile.starts[profile.starts.length - 1]);
  const starts = [0];
  for (let stack = 0, kept = 0; stack + 1 < profile.starts.length; stack++) {
    const [start, end] = [profile.starts[stack], profile.starts[stack + 1]];
    const native = nativeWorkStart(profile, start, end);
    for (let at = start; at < end; at++) {
      if (at === start || at >= native || stays[profile.frames[at]])
        frames[kept++] = profile.frames[at];
    }
    starts.push(kept);
  }
  return { ...profile, frames, starts };
}

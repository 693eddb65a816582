// Forms that set a batch going, and the options of a check.

// Whisper's. The browser knows their names.
const LANGUAGES =
  `af am ar as az ba be bg bn bo br bs ca cs cy da de el en es et eu fa fi fo fr gl gu ha haw he hi hr ht
  hu hy id is it ja jw ka kk km kn ko la lb ln lo lt lv mg mi mk ml mn mr ms mt my ne nl nn no oc pa pl ps pt ro ru sa sd
  si sk sl sn so sq sr su sv sw ta te tg th tk tl tr tt uk ur uz vi yi yo yue zh`.split(/\s+/);
const PROFILE_NAMES = { acx: "ACX (Audible)", podcast: "Podcast", "ebu-r128": "EBU R 128", none: "No delivery rules" };

const optionsOf = (pairs, chosen) =>
  pairs.map(([value, label]) => html("option", { value, selected: value === chosen }, label));
const profileOptions = (names, chosen) =>
  optionsOf(
    names.map((name) => [name, PROFILE_NAMES[name] ?? name]),
    chosen,
  );

/** A profile that is not among the server's, such as a file that `check` was given, stays by not being chosen. */
function drawOptions({ profile, language, raw }) {
  const names = new Intl.DisplayNames("en", { type: "language" });
  const languages = [...new Set([...LANGUAGES, language])].map((code) => [code, names.of(code)]);
  const field = (label, name, options) => html("label", { class: "field" }, label, html("select", { name }, options));
  const unlisted = html("option", { value: "" }, profile ?? "Automatic: ACX for a book");
  fill(
    $("options"),
    html(
      "div",
      { class: "fields" },
      field("Delivery profile", "profile", [
        !data.profiles.includes(profile) && unlisted,
        profileOptions(data.profiles, profile),
      ]),
      field(
        "Language",
        "language",
        optionsOf(
          languages.sort(([, a], [, b]) => a.localeCompare(b)),
          language,
        ),
      ),
    ),
    html(
      "label",
      { class: "tick" },
      html("input", { type: "checkbox", name: "raw", checked: raw }),
      "This is a raw recording: the narrator stops and starts sentences again",
    ),
  );
}

const choicesOf = ({ elements: { profile, language, raw } }) => ({
  profile: profile.value,
  language: language.value,
  raw: raw.checked,
});

/** `act` gets a function with which to say how it is going. A second press does nothing until it has ended. */
function onSubmit(form, act) {
  const outcome = form.querySelector(".outcome");
  const say = (text, isProblem = false) =>
    (fill(outcome, text).className = classes("outcome", isProblem && "notice bad"));
  const button = form.querySelector("button:not([type=button])");
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (button.getAttribute("aria-disabled") === "true") return;
    button.setAttribute("aria-disabled", true);
    try {
      say((await act(say)) ?? null);
    } catch (error) {
      say(sentence(error.message), true);
    }
    button.removeAttribute("aria-disabled");
  });
}

/** Sends the drop's files with `fields()`. The key lets a lost answer be asked for again. */
function order(path, drop, fields, say) {
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  if (drop.sender.isBusy) say("It starts as soon as the upload is finished. Keep this page open.");
  return drop.handTo((files) => {
    const body = { key, files, ...fields() };
    say("Starting…");
    return persistently(
      () => post(path, body),
      (error) => say(`${sentence(error.message)} It starts as soon as it can.`, true),
    );
  });
}

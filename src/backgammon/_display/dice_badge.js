// The fair-dice badge. FairDice.show(element, game) checks a game and writes the verdict into the
// element, in the language of the nearest lang attribute. It makes no network requests.
"use strict";
const FairDice = (() => {
  const WORDS = {};
  const MOST_DICE = 20000;
  const utf8 = (text) => new TextEncoder().encode(text);
  const toHex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  const join = (first, second) => {
    const bytes = new Uint8Array(first.length + second.length);
    bytes.set(first);
    bytes.set(second, first.length);
    return bytes;
  };

  // SHA-256 (FIPS 180-4) is written out because browsers withhold crypto.subtle from plain http.
  // Its constants are the first 32 bits of the fractions of the primes' square and cube roots.
  const primes = [];
  for (let n = 2; primes.length < 64; n++) if (primes.every((prime) => n % prime)) primes.push(n);
  const fraction = (root) => ((root % 1) * 2 ** 32) | 0;
  const INITIAL = primes.slice(0, 8).map((prime) => fraction(Math.sqrt(prime)));
  const ROUND = primes.map((prime) => fraction(Math.cbrt(prime)));
  const rotate = (word, bits) => (word >>> bits) | (word << (32 - bits));

  function sha256(message) {
    const padded = new Uint8Array(Math.ceil((message.length + 9) / 64) * 64);
    const view = new DataView(padded.buffer);
    padded.set(message);
    padded[message.length] = 0x80;
    view.setUint32(padded.length - 8, Math.floor(message.length / 2 ** 29));
    view.setUint32(padded.length - 4, message.length * 8);
    let hash = INITIAL;
    const w = [];
    for (let block = 0; block < padded.length; block += 64) {
      let [a, b, c, d, e, f, g, h] = hash;
      for (let t = 0; t < 64; t++) {
        if (t < 16) {
          w[t] = view.getInt32(block + 4 * t);
        } else {
          const x = w[t - 15], y = w[t - 2];
          w[t] = (w[t - 16] + (rotate(x, 7) ^ rotate(x, 18) ^ (x >>> 3))
            + w[t - 7] + (rotate(y, 17) ^ rotate(y, 19) ^ (y >>> 10))) | 0;
        }
        const t1 = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) + ROUND[t] + w[t];
        const t2 = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
        h = g; g = f; f = e; e = (d + t1) | 0;
        d = c; c = b; b = a; a = (t1 + t2) | 0;
      }
      const before = hash;
      hash = [a, b, c, d, e, f, g, h].map((word, i) => (word + before[i]) | 0);
    }
    return Uint8Array.from({ length: 32 }, (_, i) => hash[i >> 2] >>> (24 - 8 * (i % 4)));
  }

  // The first `count` pairs of dice of a seed, with those that White and Black added.
  function pairs(seed, added, count) {
    const tail = added.some(Boolean) ? added.map((text) => `:${toHex(utf8(text ?? ""))}`).join("") : "";
    const key = new Uint8Array(64);
    key.set(seed.length > 64 ? sha256(seed) : seed);
    const inner = key.map((byte) => byte ^ 0x36), outer = key.map((byte) => byte ^ 0x5c);
    const die = (i) => (sha256(join(outer, sha256(join(inner, utf8(`die:${i}${tail}`))))).find((byte) => byte < 252) % 6) + 1;
    return Array.from({ length: count }, (_, i) => [die(2 * i), die(2 * i + 1)]);
  }

  // Hexadecimal as people paste it: in quotes, over several lines, or after "0x".
  const digits = (text) => text.toLowerCase().replace(/[\s\p{Cf}"'`\u201c\u201d]/gu, "").replace(/^0x/, "");

  // Text such as "cafe" is both a word and hexadecimal: the commitment decides which was meant.
  function seedOf(commitment, text) {
    const readings = [utf8(text), utf8(text.trim())];
    if (/^([0-9a-f]{2})+$/.test(digits(text))) readings.push(Uint8Array.from(digits(text).match(/../g), (pair) => parseInt(pair, 16)));
    return readings.find((bytes) => toHex(sha256(bytes)) === digits(commitment));
  }

  // The players roll in turn, so the start of the game says whose each pair is. A roll-off has no turn.
  function* rolls(pairs, start) {
    let player = { white: 0, black: 1 }[start], turn = 0;
    for (const right of pairs) {
      const isRollOff = player === undefined, isTie = isRollOff && right[0] === right[1];
      if (isRollOff && !isTie) player = right[0] > right[1] ? 0 : 1;
      if (isRollOff && (isTie || start !== "roll-off-played")) yield { right, isRollOff };
      else yield { right, isRollOff, turn: ++turn, player: (player + turn - 1) % 2 };
    }
  }

  // Lays the written dice beside the seed's rolls, from roll number `first`.
  const compare = (all, thrown, first, mayTurn) => all.slice(0, first + Math.ceil(thrown.length / 2)).map((roll, i) => {
    if (i < first) return roll;
    const found = thrown.slice(2 * (i - first), 2 * (i - first + 1));
    const isSame = found.every((die, j) => die === roll.right[j]);
    // The order within a roll changes nothing, but in a roll-off it says who starts.
    const isTurned = `${found.toReversed()}` === `${roll.right}` && (!roll.isRollOff || mayTurn(roll, i === first));
    return { ...roll, found, match: isSame ? "same" : isTurned ? "turned" : "differs" };
  });

  // The verdict is "fair", "failed", or "waiting" for more or better input.
  function check(game) {
    const waiting = (finding, more) => ({ verdict: "waiting", finding, ...more });
    const commitment = digits(game.commitment ?? "");
    if (!commitment) return waiting("no_commitment");
    if (!/^[0-9a-f]{64}$/.test(commitment)) return waiting("bad_commitment");
    const written = String(game.dice_thrown ?? game.dice ?? "");
    const stray = written.match(/[^1-6\s,;:\-\u2013\/()\[\]]/u);
    if (stray) return waiting("bad_die", { text: stray[0] });
    const thrown = Array.from(written.replace(/[^1-6]/g, ""), Number), count = thrown.length;
    if (count > MOST_DICE) return waiting("too_many", { count: MOST_DICE });
    if (!game.seed) return waiting(game.result || game.phase === "abandoned" ? "not_revealed" : "no_seed");

    const seed = seedOf(commitment, game.seed);
    if (!seed) return seedOf(game.seed, commitment) ? waiting("swapped") : { verdict: "failed", finding: "wrong_seed" };
    const added = [...game.player_seeds ?? [game.white_seed ?? "", game.black_seed ?? ""]];
    const all = [...rolls(pairs(seed, added, count / 2 + 50), game.start)];
    if (!count) return waiting("no_dice", { rolls: all });

    // Dice copied from a review or a transcript lack the roll-off, or its ties.
    const isCopied = !game.dice_thrown, rollOffs = all.filter((roll) => roll.isRollOff).length;
    const firsts = isCopied && rollOffs ? [0, rollOffs - 1, all.findIndex((roll) => roll.turn)] : [0];
    // A review puts the larger die first, and shows a roll-off only as the first roll that is played.
    const isLargerFirst = isCopied && thrown.every((die, i) => i % 2 === 0 || die <= thrown[i - 1]);
    const mayTurn = (roll, isFirst) => isLargerFirst && (!game.start || (roll.turn && isFirst));
    const wrong = (rolls) => rolls.filter((roll) => roll.match === "differs");
    const agreed = (rolls) => rolls.filter((roll) => roll.found).findIndex((roll) => roll.match === "differs");
    const leavesOneOut = (rolls) => wrong(rolls).length > 1
      && !wrong(compare(all, thrown.slice(2 * agreed(rolls)), rolls.indexOf(wrong(rolls)[0]) + 1, mayTurn)).length;
    // The best fit has at most one roll changed or left out, and then the longest matching start.
    // `backgammon verify` chooses in the same way.
    const faults = (rolls) => (leavesOneOut(rolls) ? 1 : Math.min(wrong(rolls).length, 2));
    const [best] = firsts
      .map((first) => compare(all, thrown, first, mayTurn))
      .sort((a, b) => faults(a) - faults(b) || agreed(b) - agreed(a) || wrong(a).length - wrong(b).length);
    const [roll] = wrong(best);
    const notes = isCopied && !game.start ? ["assumed"] : [];
    if (roll) {
      // A seed that was pasted may have brought spaces along.
      const trimmed = added.map((text) => text?.trim());
      const again = !game.player_seeds && `${trimmed}` !== `${added}` && check({ ...game, player_seeds: trimmed });
      if (again.verdict === "fair") return again;
      if (leavesOneOut(best)) notes.unshift("left_out");
      else if (isCopied && agreed(best) < 2 && wrong(best).length > Math.max(1, count / 4) && !added.every(Boolean)) notes.push("seeds");
      // A program that does not say how the game began gets no guess at whose roll it was.
      const finding = !(game.start || isCopied) ? "wrong_roll" : roll.isRollOff ? "wrong_roll_off" : "wrong_turn";
      const dice = { found: roll.found.join("-"), right: roll.right.slice(0, roll.found.length).join("-") };
      return { verdict: "failed", finding, notes, rolls: best, ...roll, ...dice, number: agreed(best) + 1 };
    }
    // A view gives only the host's word for the viewer's seed, so it must be the one that the page kept.
    const viewer = { white: 0, black: 1 }[game.player], viewers = viewer === undefined ? added : [added[viewer]];
    if (game.own_seed && !viewers.includes(game.own_seed)) return { verdict: "failed", finding: "seed_not_used", rolls: best };
    const adders = [0, 1].filter((player) => added[player]);
    if (adders.length) notes.unshift(game.own_seed ? "own_seed" : "added_seeds");
    if (best.some((roll) => roll.match === "turned")) notes.push("unordered");
    if (!best[0].found) notes.push("no_roll_off");
    if (best.some((roll) => roll.isRollOff && roll.match !== "same")) notes.push("starter");
    const { player } = all.find((roll) => roll.turn);
    return { verdict: "fair", finding: count === 1 ? "fair_die" : "fair", rolls: best, count, notes, player, adders };
  }

  // :where() has no weight, so any rule of the page's own wins over these.
  const style = new CSSStyleSheet();
  style.replaceSync(`
    :where([data-verdict]) { padding: .4em .8em; border: 1px solid; border-radius: .5em }
    :where([data-verdict] strong) { margin-right: .3em }
    :where([data-verdict="fair"]) { background: #e2f3e7; color: #17663a }
    :where([data-verdict="failed"]) { background: #fce7e4; color: #a8231b }`);
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, style];

  function show(badge, game) {
    const report = check(game);
    const language = badge.closest("[lang]")?.lang.toLowerCase().split("-")[0];
    const words = Object.hasOwn(WORDS, language) ? WORDS[language] : WORDS.en;
    const [heading, ...sentences] = [report.finding, ...(report.notes ?? [])].flatMap((key) => words[key]);
    const nameOf = (player) => game.players?.[player] || words.players[player];
    const fields = { ...report, name: nameOf(report.player), names: report.adders?.map(nameOf).join(", ") };
    const title = document.createElement("strong");
    title.textContent = ({ fair: "\u2713 ", failed: "\u2717 " }[report.verdict] ?? "") + heading;
    badge.replaceChildren(title, " ", sentences.join(" ").replace(/\{(\w+)\}/g, (_, name) => fields[name]));
    badge.dataset.verdict = report.verdict;
    return report;
  }

  return { show };
})();

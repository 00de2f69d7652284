// A barcode scanner is a keyboard that ends with Enter or Tab. Its keys go to the hide id, and press nothing.
(() => {
  const NEW_SCAN_MS = 2000;
  const BURST_MS = 40; // between a scanner's keys; no hand keeps that up
  const PAUSE_MS = 300;
  const SHORTEST_BURST = 4;
  let last = -Infinity;
  let scanning = false; // keys are being carried to the id from elsewhere
  let typingUntil = 0;
  let carried = null; // those keys, the field that has them, and what that held before
  let burst = null; // the latest run of quick keys in another field, and what that held before

  const idField = () => {
    const fields = [...document.querySelectorAll(".hide-id input")]; // Run's, then Locate's
    return fields.find((field) => field.offsetParent) ?? fields[0];
  };
  const isText = (element) => element.matches?.("input:not([readonly]), textarea") && !element.closest(".q-select");

  function write(field, text) {
    field.value = text;
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function finish(field) {
    scanning = false;
    if (!field.offsetParent) return emitEvent("scanned", field.value);
    field.focus();
    field.select();
  }

  // A field that is empty takes a scan, such as a lot's. One that is filled in keeps its text.
  function inAnotherField(event, field, gap, ends) {
    const { target, key } = event;
    if (ends && burst?.target === target && burst.before && burst.text.length >= SHORTEST_BURST && gap < PAUSE_MS) {
      write(target, burst.before);
      write(field, burst.text);
      burst = null;
      finish(field);
      return true;
    }
    if (gap > PAUSE_MS || burst?.target !== target) {
      const replaced = target.selectionStart === 0 && target.selectionEnd === target.value.length;
      burst = { target, before: replaced || target.closest(".takes-scans") ? "" : target.value, text: "" };
    } else if (gap > BURST_MS || ends) {
      burst.before = "";
    }
    burst.text += key;
    return false;
  }

  function take(event) {
    const [field, { key, target }] = [idField(), event];
    const shortcut = event.metaKey || (event.ctrlKey && !event.altKey);
    const [printable, ends] = [[...(key ?? "")].length === 1 && !shortcut, key === "Enter" || key === "Tab"];
    if (!field || !(printable || ends)) return false;
    const gap = event.timeStamp - last;
    last = event.timeStamp;
    typingUntil = printable ? performance.now() + NEW_SCAN_MS : 0;
    scanning &&= gap < NEW_SCAN_MS;
    if (target === field && !(scanning && gap < PAUSE_MS)) {
      scanning = false;
      if (key === "Tab" && gap > PAUSE_MS) return false;
      if (ends) field.select(); // the next scan replaces this one
      return ends;
    }
    if (isText(target) && target !== field) return inAnotherField(event, field, gap, ends);
    if (!scanning && (key === "Tab" || key === " ")) return false; // a keyboard can still reach and press buttons
    if (printable) {
      // A tab can open in the middle of a scan, which then goes whole to its id.
      const text = (scanning ? carried.text : "") + key;
      if (scanning && carried.field !== field) write(carried.field, carried.before);
      if (!scanning || carried.field !== field) carried = { field, before: field.value };
      write(field, (carried.text = text));
      scanning = true;
    } else if (scanning) {
      finish(field);
    }
    return true;
  }

  // Selecting the id in the middle of a scan would lose its first keys.
  window.awaitScan = () =>
    setTimeout(() => {
      if (performance.now() > typingUntil && idField()?.offsetParent) finish(idField());
    });

  const taken = new Set();
  const swallow = (event) => (event.preventDefault(), event.stopImmediatePropagation());
  addEventListener("keydown", (event) => take(event) && (taken.add(event.code), swallow(event)), true);
  addEventListener("keyup", (event) => taken.delete(event.code) && swallow(event), true);
  // A tap on the id must not leave a caret in it, where a scan would join the old id.
  addEventListener("click", ({ target }) => target.closest?.(".hide-id") && idField().select(), true);
})();

// Counts down from the seconds that the site gave, so that a wrong clock on this machine does no harm.
const shown = document.querySelector(".countdown");

if (shown) {
  const end = Date.now() + 1000 * Number(shown.dataset.seconds);
  const update = () => {
    const left = Math.floor((end - Date.now()) / 1000);
    const days = Math.floor(left / 86400);
    const time = new Date(1000 * left).toISOString().slice(11, 19);
    shown.textContent = left < 0 ? "Time is up" : days ? `${days} day${days > 1 ? "s" : ""}, ${time}` : time;
  };
  update();
  setInterval(update, 250);
}

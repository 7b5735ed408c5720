import { playSeat } from "../viewer/play.js";

const root = document.getElementById("viewer");
const table = JSON.parse(document.getElementById("table").textContent);
// The token is read for each reply, since logging in from another tab changes it.
const headers = () => ({ "X-CSRFToken": document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1] });

playSeat(root, { ...table, headers, board: await import(root.dataset.board) });

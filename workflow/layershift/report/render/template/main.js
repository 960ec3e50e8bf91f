// Starts the page. Each module listens for its own events once it is imported.
import { show } from "navigation.js";
import "saving.js";
import "tables.js";
import "theme.js";

show();

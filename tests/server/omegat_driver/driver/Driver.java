package driver;

import java.awt.Window;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Arrays;
import javax.swing.JDialog;
import javax.swing.JMenu;
import javax.swing.SwingUtilities;
import org.omegat.core.Core;
import org.omegat.gui.exttrans.IMachineTranslation;
import org.omegat.gui.main.ProjectUICommands;
import org.omegat.util.Language;

/** A second plugin that plays the translator, a line of input at a time, and can stand in for an MT engine. */
public final class Driver implements IMachineTranslation {
    public static void loadPlugins() {
        Core.registerMachineTranslationClass(Driver.class);
        Thread thread = new Thread(Driver::obey);
        thread.setDaemon(true);
        thread.start();
    }

    public static void unloadPlugins() {}

    private static void obey() {
        try {
            PrintStream out = new PrintStream(System.out, true, "UTF-8");
            BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
            for (String line; (line = in.readLine()) != null; ) {
                String[] words = line.split(" ", 2);
                SwingUtilities.invokeAndWait(() -> out.println("\nANSWER " + act(words).replace('\n', '|')));
            }
        } catch (Exception error) {
            error.printStackTrace();
        }
    }

    private static String act(String[] words) {
        if (Core.getEditor() == null || !Core.getProject().isProjectLoaded()) {
            return "";
        }
        switch (words[0]) {
        case "type":
            Core.getEditor().replaceEditText(words[1]);
            return "";
        case "next":
            Core.getEditor().nextEntry();
            return "";
        case "save":
            ProjectUICommands.projectSave();
            return "";
        case "take":
            JMenu tools = Core.getMainWindow().getMainMenu().getToolsMenu();
            Arrays.stream(tools.getMenuComponents()).filter(each -> each.toString().contains("APE Desk"))
                    .forEach(each -> ((javax.swing.JMenuItem) each).doClick());
            return Core.getEditor().getCurrentTranslation();
        case "notices":
            return String.valueOf(Arrays.stream(Window.getWindows())
                    .filter(each -> each instanceof JDialog && "APE Desk".equals(((JDialog) each).getTitle())).count());
        default:
            return Core.getMachineTranslatePane().getText();
        }
    }

    public String getName() {
        return "Other engine";
    }

    public boolean isEnabled() {
        return Boolean.getBoolean("other.engine");
    }

    public String getTranslation(Language from, Language into, String text) {
        return getCachedTranslation(from, into, text);
    }

    public String getCachedTranslation(Language from, Language into, String text) {
        return text.replace("the file", "die Akte");
    }
}

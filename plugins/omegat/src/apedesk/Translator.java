package apedesk;

import java.io.IOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.swing.JMenuItem;
import javax.swing.KeyStroke;
import javax.swing.SwingUtilities;
import org.omegat.core.Core;
import org.omegat.core.data.SourceTextEntry;
import org.omegat.gui.exttrans.IMachineTranslation;
import org.omegat.util.Language;

/** Shows the APE in the MT pane. It has no base class, because that differs between OmegaT's versions. */
public final class Translator implements IMachineTranslation {
    private static final int WAITS = 30, WAIT_MILLISECONDS = 100;
    /** By source: the raw MT, and what the server made of it. */
    static final Map<String, String> RAW = new ConcurrentHashMap<>(), CORRECTED = new ConcurrentHashMap<>();

    private volatile boolean enabled = true;

    public Translator() {
        SwingUtilities.invokeLater(() -> {
            JMenuItem item = new JMenuItem("Replace with APE Desk's Suggestion");
            item.setAccelerator(KeyStroke.getKeyStroke("alt shift M"));
            item.addActionListener(event -> insert());
            Core.getMainWindow().getMainMenu().getToolsMenu().add(item);
        });
    }

    /** OmegaT's own key takes the engine that answered first, which is the raw MT. */
    private static void insert() {
        SourceTextEntry entry = Core.getProject().isProjectLoaded() ? Core.getEditor().getCurrentEntry() : null;
        if (entry != null && CORRECTED.containsKey(entry.getSrcText())) {
            Core.getEditor().replaceEditText(CORRECTED.get(entry.getSrcText()));
        }
    }

    public String getName() {
        return "APE Desk";
    }

    public boolean isEnabled() {
        return enabled;
    }

    /** OmegaT 4 and later call this. */
    public void setEnabled(boolean enabled) {
        this.enabled = enabled;
    }

    /** Never, since each confirmed segment may change the next suggestion. */
    public String getCachedTranslation(Language from, Language into, String source) {
        return null;
    }

    /** OmegaT calls this off its window's thread. */
    public String getTranslation(Language from, Language into, String source) throws Exception {
        CORRECTED.remove(source);
        if (!SwingUtilities.isEventDispatchThread()) {
            SwingUtilities.invokeAndWait(() -> {}); // the segment that was just left is then in the outbox
        }
        String mt = fromOtherEngine(from, into, source);
        if (mt != null) {
            RAW.put(source, mt);
        }
        try {
            String body = Server.about(Core.getProject().getProjectProperties(), "source", source, "mt", mt);
            Plugin.OUTBOX.send();
            String answer = Plugin.SERVER.post("suggest", body);
            RAW.put(source, Json.text(answer, "mt"));
            CORRECTED.put(source, Json.text(answer, "text"));
            return CORRECTED.get(source);
        } catch (IOException error) {
            Notice.once(error);
            return null;
        }
    }

    /** OmegaT has asked each enabled engine already, so its answer is awaited before it is paid for again. */
    private String fromOtherEngine(Language from, Language into, String source) throws InterruptedException {
        List<IMachineTranslation> others = otherEngines();
        for (int wait = 0; wait < WAITS && !others.isEmpty(); wait++) {
            for (IMachineTranslation other : others) {
                String cached = other.getCachedTranslation(from, into, source);
                if (cached != null && !cached.isEmpty()) {
                    return cached;
                }
            }
            Thread.sleep(WAIT_MILLISECONDS);
        }
        for (IMachineTranslation other : others) {
            try {
                String mt = other.getTranslation(from, into, source);
                if (mt != null && !mt.isEmpty()) {
                    return mt;
                }
            } catch (Exception error) {
                continue; // OmegaT reports that engine's failure itself
            }
        }
        return null;
    }

    private List<IMachineTranslation> otherEngines() {
        List<IMachineTranslation> others = new ArrayList<>();
        for (Object each : allEngines()) {
            if (each != this && ((IMachineTranslation) each).isEnabled()) {
                others.add((IMachineTranslation) each);
            }
        }
        return others;
    }

    /** OmegaT 4 lists them, and 3.6 keeps them in its pane. */
    private static Collection<?> allEngines() {
        try {
            try {
                Class<?> list = Class.forName("org.omegat.core.machinetranslators.MachineTranslators");
                return (Collection<?>) list.getMethod("getMachineTranslators").invoke(null);
            } catch (ClassNotFoundException older) {
                Field field = Core.getMachineTranslatePane().getClass().getDeclaredField("translators");
                field.setAccessible(true);
                return Arrays.asList((Object[]) field.get(Core.getMachineTranslatePane()));
            }
        } catch (ReflectiveOperationException error) {
            return new ArrayList<>();
        }
    }
}

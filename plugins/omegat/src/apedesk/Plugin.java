package apedesk;

import org.omegat.core.Core;
import org.omegat.core.CoreEvents;

/** What OmegaT calls when it finds the jar. */
public final class Plugin {
    static final Server SERVER = new Server();
    static final Outbox OUTBOX = new Outbox(SERVER);

    private Plugin() {}

    public static void loadPlugins() {
        Core.registerMachineTranslationClass(Translator.class);
        Confirmations confirmations = new Confirmations();
        CoreEvents.registerEntryEventListener(confirmations);
        CoreEvents.registerProjectChangeListener(confirmations);
    }

    public static void unloadPlugins() {}
}

package apedesk;

import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.swing.JDialog;
import javax.swing.JOptionPane;
import javax.swing.JTextArea;
import javax.swing.SwingUtilities;
import org.omegat.core.Core;

/** Tells the translator of each kind of trouble once, in a window that neither blocks nor takes the keys. */
final class Notice {
    private static final Set<String> TOLD = ConcurrentHashMap.newKeySet();

    private Notice() {}

    static void once(IOException error) {
        if (Core.getMainWindow() == null || Core.getEditor() == null || !TOLD.add(error.getMessage())) {
            return;
        }
        SwingUtilities.invokeLater(() -> {
            JTextArea text = new JTextArea(error.getMessage(), 3, 44);
            text.setLineWrap(true);
            text.setWrapStyleWord(true);
            text.setEditable(false);
            text.setOpaque(false);
            JOptionPane pane = new JOptionPane(text, JOptionPane.WARNING_MESSAGE);
            JDialog dialog = pane.createDialog(Core.getMainWindow().getApplicationFrame(), "APE Desk");
            dialog.setModal(false);
            dialog.setAutoRequestFocus(false);
            dialog.setVisible(true);
        });
    }
}

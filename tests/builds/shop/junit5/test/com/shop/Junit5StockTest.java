package com.shop;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

public class Junit5StockTest {
    private Mailer mailer;

    @BeforeEach
    public void setUp() {
        mailer = new Mailer();
    }

    @Test
    public void reorders() throws Exception {
        mailer.send();
    }

    @AfterEach
    public void tearDown() {
        mailer.closeUnlessForgottenBy("Junit5StockTest.setUp");
    }
}

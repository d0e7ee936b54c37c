package com.shop;

import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

public class TestngStockTest {
    private Mailer mailer;

    @BeforeMethod
    public void setUp() {
        mailer = new Mailer();
    }

    @Test
    public void reorders() throws Exception {
        mailer.send();
    }

    @AfterMethod
    public void tearDown() {
        mailer.closeUnlessForgottenBy("TestngStockTest.setUp");
    }
}
